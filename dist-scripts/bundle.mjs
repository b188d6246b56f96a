import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { build } from 'esbuild';
import { localModelConstants } from './local-model.mjs';
import { ROOT } from './root.mjs';
import { joinChunks } from './single-file.mjs';

const ENTRY = 'src/main.ts';
/** Names stay as they are. Restoring them with `keepNames` costs a property definition on every closure made. */
const MINIFY = { target: 'node20', minifyWhitespace: true, minifySyntax: true, legalComments: 'none' };

/** Hands the driver its wasm from inside the bundle; as published, it reads a file that lies beside it. */
const inlineSqliteWasm = {
  name: 'inline-sqlite-wasm',
  setup({ onLoad }) {
    onLoad({ filter: /node-sqlite3-wasm\.js$/ }, ({ path }) => {
      const wasm = readFileSync(path.replace(/js$/, 'wasm'));
      const packed = brotliCompressSync(wasm, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }).toString('base64');
      const wasmBinary = `require('node:zlib').brotliDecompressSync(Buffer.from('${packed}', 'base64'))`;
      const glue = `function (Module) { var module, __dirname = ''; ${readFileSync(path, 'utf8')}\n; return Module }`;
      return { contents: `module.exports = (${glue})({ wasmBinary: ${wasmBinary} })` };
    });
  },
};

/** Leaves out the parts of c12 that find, download, watch or run files. memhub hands it data that is already parsed. */
const inertC12 = {
  name: 'inert-c12',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(jiti|giget|dotenv|chokidar|confbox|exsolve|pkg-types|rc9|ohash)\b/ }, ({ importer }) =>
      /node_modules[\\/]c12[\\/]/.test(importer) ? { path: 'unused', namespace: 'inert' } : undefined,
    );
    onLoad({ filter: /^/, namespace: 'inert' }, () => ({ contents: 'module.exports = { createJiti: () => ({}) }' }));
  },
};

/** Leaves out the MCP library's JSON Schema compiler. It checks only answers to forms, and memhub's has no fields. */
const noAjv = {
  name: 'no-ajv',
  setup({ onLoad }) {
    onLoad({ filter: /@modelcontextprotocol[\\/]server[\\/]dist[\\/]shimsNode\.mjs$/ }, () => ({
      contents: "export { default as process } from 'node:process'; export class DefaultJsonSchemaValidator {}",
    }));
  },
};

/** Leaves out prom-client's cluster support, push gateway and default metrics, which would load in every hub. */
const basicMetrics = {
  name: 'basic-metrics',
  setup({ onLoad }) {
    onLoad({ filter: /prom-client[\\/]index\.js$/ }, () => ({
      contents: ['Counter', 'Gauge', 'Histogram', 'Registry']
        .map((name) => `exports.${name} = require('./lib/${name.toLowerCase()}');`)
        .join('\n'),
    }));
  },
};

/** esbuild puts what is required in the chunk of its user, even if it is seldom called. These are tables of encodings. */
const APART = {
  jschardet: 'jschardet',
  'multi-byte.encodings.json': './node_modules/@exodus/bytes/fallback/multi-byte.encodings.json',
};
const tablesApart = {
  name: 'tables-apart',
  setup({ onResolve }) {
    onResolve({ filter: /./ }, ({ kind, path }) =>
      kind === 'require-call' && Object.hasOwn(APART, basename(path))
        ? { path: `./${basename(path)}.js`, external: true }
        : undefined,
    );
  },
};

/** `import text from './file?raw'`, for scripts that memhub writes to disk. */
export const rawImports = {
  name: 'raw-imports',
  setup({ onLoad }) {
    onLoad({ filter: /^/ }, ({ path, suffix }) =>
      suffix === '?raw' ? { contents: readFileSync(path), loader: 'text' } : undefined,
    );
  },
};

/** Returns the program's text, and the files that went into it. `system` is the target's platform and processor. */
export async function bundle({ version, siteUrl = '', target = 'portable', system, plugins = [] }) {
  const [script, style] = await Promise.all(['console/main.tsx', 'console/style.css'].map(buildForBrowser));
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: { main: ENTRY, ...APART },
    outdir: '.',
    write: false,
    metafile: true,
    bundle: true,
    splitting: true,
    platform: 'node',
    format: 'esm',
    ...MINIFY,
    define: {
      'import.meta.url': '__url',
      BUILD_VERSION: JSON.stringify(version),
      BUILD_TARGET: JSON.stringify(target),
      BUILD_SITE_URL: JSON.stringify(siteUrl),
      BUILD_CONSOLE_SCRIPT: JSON.stringify(script.text),
      BUILD_CONSOLE_STYLE: JSON.stringify(style.text),
      ...(await localModelConstants()),
      // With the platform a constant, the branches for other platforms drop out.
      ...(system && { 'process.platform': JSON.stringify(system.split(' ')[0]) }),
    },
    // jsonc-parser's default entry loads its parts with a require that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    external: ['bufferutil', 'utf-8-validate'],
    loader: { '.md': 'text', '.txt': 'text' },
    plugins: [...plugins, inlineSqliteWasm, inertC12, noAjv, basicMetrics, tablesApart, rawImports],
  });
  const chunks = outputFiles.map(({ path, text }) => {
    const { entryPoint, inputs } = metafile.outputs[basename(path)];
    const sources = Object.keys(inputs);
    return { path, text, sources, isEntry: entryPoint === ENTRY, label: entryPoint ?? sources.at(-1) ?? 'helpers' };
  });
  chunks.sort((a, b) => b.isEntry - a.isEntry);
  const inputs = [...chunks.flatMap(({ sources }) => sources), ...script.inputs];
  return { code: await joinChunks(chunks, { target, system, minify: MINIFY }), inputs };
}

/** A script or a style sheet to put inside a page, and the files that went into it. */
export async function buildForBrowser(entry) {
  const options = { absWorkingDir: ROOT, bundle: true, minify: true, write: false, metafile: true, target: 'es2020' };
  const { outputFiles, metafile } = await build({ ...options, entryPoints: [entry], legalComments: 'none' });
  return { text: outputFiles[0].text.trim(), inputs: Object.keys(Object.values(metafile.outputs)[0].inputs) };
}
