// usage: node fit/run.mjs FOLDER ARGUMENTS…, which runs fit/FOLDER/main.mjs.
// A fit runs the hub's own code, which only the bundler can load.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { build } from 'esbuild';
import { localModelConstants } from '../dist-scripts/local-model.mjs';
import { buildInputs } from '../dist-scripts/program.mjs';
import { ROOT } from '../dist-scripts/root.mjs';

const [name, ...args] = process.argv.slice(2);
const outfile = join(ROOT, `dist/fit/${name}.cjs`);
await build({
  absWorkingDir: ROOT,
  entryPoints: [`fit/${name}/main.mjs`],
  bundle: true,
  platform: 'node',
  mainFields: ['module', 'main'],
  loader: { '.md': 'text' },
  external: ['node-sqlite3-wasm'],
  define: { ...(await localModelConstants()), BUILD_VERSION: JSON.stringify(buildInputs().version) },
  outfile,
  logLevel: 'error',
});
process.exitCode = spawnSync(process.execPath, [outfile, ...args], { stdio: 'inherit' }).status ?? 1;
