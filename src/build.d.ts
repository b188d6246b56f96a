// What dist-scripts/bundle.mjs supplies.
declare const BUILD_VERSION: string;
declare const BUILD_TARGET: import('./protocol/release.ts').BuildTarget;
/** Empty if the build was given none. */
declare const BUILD_SITE_URL: string;
/** What `console/` is built into. */
declare const BUILD_CONSOLE_SCRIPT: string;
declare const BUILD_CONSOLE_STYLE: string;
/** The local model's wasm, in base64. */
declare const BUILD_MODEL_KERNEL: string;
/** What `hub/models/local/worker.ts` is built into. */
declare const BUILD_MODEL_WORKER: string;

/** Loads a file from outside the bundle, where a plain `import()` is turned into a `require` of a built-in module. */
declare function __import(url: string): Promise<Record<string, unknown>>;

/** The script that started this program from its code cache, if one did. */
declare var memhubStarter: string | undefined;

declare module '*.md' {
  const text: string;
  export default text;
}

declare module '*.txt' {
  const text: string;
  export default text;
}

declare module '*?raw' {
  const text: string;
  export default text;
}
