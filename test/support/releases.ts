// Real releases under made-up version numbers, and a static host for them.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { buildRelease } from '../../dist-scripts/release.mjs';
import { mockServer } from './servers.ts';

const SUB_PATH = '/tools/memhub';

/** For the length of the suite. */
export function suiteFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'mh-suite-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Builds each of these inputs in turn into one dist folder, which it returns. */
export function releasesOf(...builds) {
  const dist = suiteFolder();
  beforeAll(async () => {
    for (const { targets = [], ...inputs } of builds) await buildRelease(dist, { siteUrl: '', ...inputs }, targets);
  });
  return dist;
}

/** Serves a built site under a sub-path. `latest` turns its manifest back, and `replace` answers for some files. */
export async function serveSite(dist, { latest, replace = {} } = {}) {
  const site = { latest, replace };
  const mock = await mockServer((request, response) => {
    const path = request.url.replace(/\/$/, '/index.html').slice(SUB_PATH.length + 1);
    const file = join(dist, 'site', path);
    if (site.replace[path]) return site.replace[path](request, response);
    if (!request.url.startsWith(`${SUB_PATH}/`) || !existsSync(file)) return response.writeHead(404).end();
    if (path === 'cli/manifest.json' && site.latest)
      return response.end(JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), latest: site.latest }));
    response.setHeader('content-type', path.endsWith('.html') ? 'text/html' : 'application/octet-stream');
    response.end(readFileSync(file));
  });
  return Object.assign(site, { url: mock.url + SUB_PATH, requests: mock.requests, close: mock.close });
}
