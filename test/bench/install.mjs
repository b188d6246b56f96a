// How long `curl | sh` and `irm | iex` take when the npm registry is dead, beside an install that does not ask npm.
// usage: npm run bench:install
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { ROOT, User } from '../support/scratch-user.mjs';

const RUNS = 3;
const PWSH = join(ROOT, '.ci/tools/powershell/bin/pwsh');

async function listen(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

const site = await listen((request, response) => response.end(readFileSync(join(ROOT, 'dist/site', request.url))));
const installers = {
  sh: ['sh', '-c', `curl -fsSL ${site}/cli/install.sh | sh`],
  ...(existsSync(PWSH) && { pwsh: [PWSH, '-NoProfile', '-Command', `irm ${site}/cli/install.ps1 | iex`] }),
};
const registries = {
  'not asked': { MEMHUB_CHANNEL: 'file' },
  'answers 503': { MEMHUB_NPM_REGISTRY: await listen((_, response) => response.writeHead(503).end()) },
  'never answers': { MEMHUB_NPM_REGISTRY: await listen(() => {}) },
};

async function secondsFor(argv, env) {
  const user = new User({ env: { MEMHUB_SITE_URL: site, POWERSHELL_TELEMETRY_OPTOUT: '1', ...env } });
  const start = performance.now();
  const { code, stderr } = await user.exec(argv);
  const seconds = (performance.now() - start) / 1000;
  await user.close();
  if (code !== 0) throw new Error(stderr);
  return seconds;
}

const slowest = {};
for (const [registry, env] of Object.entries(registries)) {
  for (const [shell, argv] of Object.entries(installers)) {
    const times = [];
    for (let run = 0; run < RUNS; run++) times.push(await secondsFor(argv, env));
    (slowest[registry] ??= {})[shell] = Number(Math.max(...times).toFixed(1));
  }
}
console.table(slowest);
