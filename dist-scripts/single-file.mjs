// Joins esbuild's chunks into one script. Each is a plain function, so that src/self/templates/start.js can compile only
// those that a command needs. Without that script, the file runs all the same.
import { basename } from 'node:path';
import { transform } from 'esbuild';

/** start.js cuts the file at these lines. */
const CUT = '\n// ---- ';

/** The generated check runs first, so it uses only syntax that an old Node can parse. */
function refuseIf(condition, message) {
  return `if (${condition}) {
  const error = { code: 'unsupported_system', message: ${message} };
  if (process.argv.includes('--json')) console.log(JSON.stringify({ ok: false, error }));
  else console.error(error.message);
  process.exit(1);
}
`;
}

function checks(target, system) {
  const thisSystem = "process.platform + ' ' + process.arch";
  const wrongRuntime = refuseIf(
    '!process.getBuiltinModule || !URL.parse',
    "'memhub needs Node 20.18.1 or later, or Deno 2. This is Node ' + process.versions.node + '.'",
  );
  const wrongSystem = refuseIf(
    `${thisSystem} !== '${system}'`,
    `'This memhub is built for ${target}, and this system is ' + ${thisSystem} + '. Use the portable file, which runs anywhere.'`,
  );
  return wrongRuntime + (system ? wrongSystem : '');
}

// No static import, export or outer require: the file then runs beside any package.json, on Node and on Deno.
const LOADER = `((chunkAt) => {
  const [file, modules] = [process.argv[1], new Map()];
  const url = process.getBuiltinModule('node:url').pathToFileURL(file).href;
  function require(id) {
    if (!id.startsWith('./chunk')) {
      const builtin = process.getBuiltinModule(id);
      if (builtin) return builtin;
      throw Object.assign(new Error('Cannot find module ' + id), { code: 'MODULE_NOT_FOUND' });
    }
    if (modules.has(id)) return modules.get(id);
    const module = { exports: {} };
    chunkAt(Number(id.slice('./chunk'.length)))(require, module, file, url, (other) => import(other));
    // As values: a call through a getter is slower. So no chunk may export a variable that changes later.
    return modules.set(id, { __esModule: true, ...module.exports }).get(id);
  }
  require('./chunk0');
})`;

/** Of a CommonJS package, esbuild's `import()` gives only the default export, where Node's gives the named ones too. */
const NAME_EXPORTS = ';module.exports={...module.exports.default,...module.exports}';

/** esbuild escapes strings but not regular expressions, and one wide character makes the whole file slower to load. */
function asAscii(code) {
  return code.replace(/[\u0080-\uFFFF]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** `chunks` are ES modules, with the entry first. `system` is the target's platform and processor. */
export async function joinChunks(chunks, { target, system, minify }) {
  const numbers = new Map(chunks.map(({ path }, number) => [basename(path), number]));
  const numbered = (path, name) => (numbers.has(name) ? `"./chunk${numbers.get(name)}"` : path);
  const functions = await Promise.all(
    chunks.map(async ({ text, label }) => {
      const options = { ...minify, lineLimit: 500, format: 'cjs', supported: { 'dynamic-import': false } };
      const { code } = await transform(text.replace(/"\.\/([\w.-]+\.js)"/g, numbered), options);
      if (code.includes(CUT)) throw new Error(`${label} holds the line that separates chunks.`);
      if (/\b__esm\b/.test(code)) throw new Error(`${label} sets its exports only after it has loaded.`);
      const named = /\bexport default require_\w+\(\)/.test(text) ? NAME_EXPORTS : '';
      return `${CUT}${label}\n(function (require, module, __filename, __url, __import) {'use strict';${code}${named}}),`;
    }),
  );
  const start = `#!/usr/bin/env node\n${checks(target, system)}${LOADER}`;
  return asAscii(`${start}${CUT}chunks\n(((chunks) => (id) => chunks[id])([${functions.join('')}${CUT}end\n]));\n`);
}
