// Downloads or copies an adapter's code into an empty staging folder. No install script is run.
import { cpSync, existsSync, statSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { sync as spawnSync } from 'cross-spawn';
import { resolveModuleURL } from 'exsolve';
import { basename, dirname, extname, join, relative, resolve } from 'pathe';
import which from 'which';
import { readJsonFile } from '../../client/json-file.ts';
import { resolveUserPath } from '../../client/paths.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { realPath, writePrivate } from '../../system/files.ts';
import type { InstalledAdapter } from './registry.ts';

const NPM_MS = 300_000;
/** A name and perhaps a version. Git and URL specs are left out: npm runs their build scripts. */
const PACKAGE = /^((?:@[\w][\w.~-]*\/)?[\w][\w.~-]*)(?:@[\w.^~<>=*+ |-]+)?$/;
const LOCAL_PACKAGE = 'adapter';

type Fetched = Omit<InstalledAdapter, 'name'>;

export function fetchAdapter(source: string, stage: string, registry?: string): Fetched {
  if (/^(\.|~|[\\/]|[a-z]:[\\/])/i.test(source)) return copyFrom(resolveUserPath(source), stage, registry);
  const name = PACKAGE.exec(source)?.[1];
  if (name) return installPackage(source, stage, registry);
  const hint = 'Write a package like @acme/memhub-adapter@1.2.0, and a folder like ./my-adapter.';
  throw new MemhubError('usage', `"${source}" is neither an npm package nor a path.`, hint);
}

/**
 * Copies rather than links, so that an agent which may edit the source cannot change code that runs outside its
 * sandbox.
 */
function copyFrom(source: string, stage: string, registry?: string): Fetched {
  if (!existsSync(source)) throw new MemhubError('not_found', `${source} does not exist.`, 'Check the path.');
  if (source.endsWith('.tgz')) return installPackage(source, stage, registry);
  if (!statSync(source).isDirectory()) {
    const entry = `index${extname(source)}`;
    cpSync(source, join(stage, entry), { dereference: true });
    return { source, entry };
  }
  if (!existsSync(join(source, 'package.json'))) {
    const hint = 'Add one whose "exports" names the adapter, or give the path of its one file.';
    throw new MemhubError('invalid_file', `${source} has no package.json.`, hint);
  }

  const folder = join(stage, 'node_modules', LOCAL_PACKAGE);
  cpSync(realPath(source), folder, { recursive: true, dereference: true, filter: (path) => basename(path) !== '.git' });
  const { dependencies } = readJsonFile(join(folder, 'package.json'));
  const isComplete = Object.keys(dependencies ?? {}).every((name) => existsSync(join(folder, 'node_modules', name)));
  if (!isComplete) npmInstall(folder, [], registry);
  return describe(source, LOCAL_PACKAGE, stage);
}

function installPackage(source: string, stage: string, registry?: string): Fetched {
  const manifest = join(stage, 'package.json');
  writePrivate(manifest, '{ "private": true }\n');
  npmInstall(stage, [source], registry);
  const [name = ''] = Object.keys(readJsonFile(manifest).dependencies ?? {});
  return describe(source, name, stage);
}

function describe(source: string, installedAs: string, stage: string): Fetched {
  const manifest = join(stage, 'node_modules', installedAs, 'package.json');
  const { name, version } = readJsonFile(manifest) as { name?: string; version?: string };
  const from = pathToFileURL(`${stage}/`);
  const url = resolveModuleURL(installedAs, { from, conditions: ['node', 'import'], try: true });
  if (!url) {
    const message = `${source} has no file at its package's "exports" or "main".`;
    throw new MemhubError('invalid_file', message, 'Build it first: memhub runs no scripts.');
  }
  return { source, package: name, version, entry: relative(realPath(stage), resolve(fileURLToPath(url))) };
}

/** Runs the real npm, which knows the user's registries, tokens and proxies. */
function npmInstall(folder: string, specs: string[], registry?: string): void {
  const npm = [undefined, dirname(realPath(process.execPath))]
    .map((path) => which.sync('npm', { path, nothrow: true }))
    .find(Boolean);
  if (!npm) {
    const hint = 'Install npm, or give a folder that already has its node_modules.';
    throw new MemhubError('unsupported_system', 'This adapter needs npm to install it, and npm is not on PATH.', hint);
  }
  const flags = '--save --ignore-scripts --omit=dev --no-global --no-audit --no-fund --no-update-notifier'.split(' ');
  const args = ['install', ...flags, '--fetch-retries=1', '--loglevel=error', `--prefix=${folder}`];
  const { status, stderr, error } = spawnSync(
    npm,
    [...args, ...(registry ? [`--registry=${registry}`] : []), '--', ...specs],
    { cwd: folder, encoding: 'utf8', timeout: NPM_MS, stdio: ['ignore', 'ignore', 'pipe'], windowsHide: true },
  );
  if (status === 0) return;
  const lines = (stderr ?? '').split('\n').map((line) => line.replace(/^npm (error|ERR!)( 404)?\s*/, '').trim());
  const cause =
    error?.message ?? lines.find((line) => line && !/^(code|syscall|errno) /.test(line)) ?? `code ${status}`;
  throw new MemhubError(
    'invalid_input',
    maskSecrets(`npm could not install ${specs[0] ?? 'its dependencies'}: ${cause}`),
    'Check the name and the registry. A folder is written like ./my-adapter.',
  );
}
