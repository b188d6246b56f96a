import { execSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runsAt } from './levels.ts';
import { PG_CTL, startCluster } from './postgres-cluster.mjs';

/** What the whole run shares: the workers' home, the developer's npm registry, and one PostgreSQL server. */
export default async function setUp({ provide }) {
  const home = mkdtempSync(join(tmpdir(), 'mh-home-'));
  provide('scratchHome', home);
  provide('npmRegistry', execSync('npm config get registry', { encoding: 'utf8' }).trim());
  const cluster = PG_CTL && runsAt('ci') ? await startCluster() : undefined;
  if (cluster) process.env.TEST_POSTGRES_URL = cluster.url;
  return async () => {
    await cluster?.remove();
    rmSync(home, { recursive: true, force: true });
  };
}
