// What dist-scripts/bundle.mjs supplies.
declare const BUILD_VERSION: string;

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
