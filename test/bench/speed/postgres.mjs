import { PG_CTL, startCluster } from '../../support/postgres-cluster.mjs';
import { median, ms, quantile, report, seconds, timed } from '../measure.mjs';
import { queriesAbout } from './memories.mjs';
import { importing, installedUser } from './user.mjs';

const QUERIES = { 1: 200, 32: 2000 };

export async function benchPostgres(memories) {
  if (!PG_CTL) return report('skipped', 'PostgreSQL is not installed');
  const cluster = await startCluster({ isDurable: true });
  const user = await installedUser({ env: { MEMHUB_DATABASE_URL: cluster.url } });
  try {
    report('import', seconds(await importing(user, memories)));
    const { find } = await user.api();
    for (const [clients, count] of Object.entries(QUERIES)) {
      const [queries, each] = [queriesAbout(memories, count), []];
      const client = async () => {
        while (queries.length > 0) each.push(await timed(() => find(queries.pop())));
      };
      const took = await timed(() => Promise.all(Array.from({ length: Number(clients) }, client)));
      report(
        `search, ${clients} at a time`,
        `median ${ms(median(each))}`,
        `p95 ${ms(quantile(each, 0.95))}`,
        `${((1000 * count) / took).toFixed(0)} a second`,
      );
    }
  } finally {
    await user.close();
    await cluster.remove();
  }
}
