// Installs the dependencies when they are missing or stale, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

function isInstalled([name, version]) {
  const manifest = `node_modules/${name}/package.json`;
  return existsSync(manifest) && readJson(manifest).version === version;
}

if (!Object.entries(readJson('package.json').devDependencies).every(isInstalled)) {
  console.error('Installing dependencies…');
  // Under `npm install -g` or `npm pack --dry-run`, this npm would inherit those flags.
  const here = ['--global=false', '--dry-run=false', `--prefix=${process.cwd()}`];
  const flags = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, 'ci', ...here, ...flags], {
    stdio: [0, 2, 2],
  });
  if (status !== 0) process.exit(status ?? 1);
}
