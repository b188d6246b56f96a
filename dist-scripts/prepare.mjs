// Builds dist/memhub.js alone. npm runs this in its temporary clone for `npm install -g git+…`.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

await import('./dependencies.mjs');
const { buildInputs, writePortable } = await import('./program.mjs');
await writePortable('dist', buildInputs());

// To prepare a git dependency, npm runs an inner install that inherits --global. That links the global package to the
// clone, which npm then deletes, and with it everything that it has unpacked through the link.
const { npm_config_global: isGlobal, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
if (isGlobal === 'true' && process.cwd().includes('git-clone')) {
  const link = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(link) === realpathSync('.')) {
    unlinkSync(link);
    mkdirSync(link);
  }
}
