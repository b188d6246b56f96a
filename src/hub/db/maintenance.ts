import { statSync } from 'node:fs';
import type { RouteOutput } from '../../protocol/routes.ts';
import type { Backup } from '../../protocol/upkeep.ts';
import { now } from '../../system/time.ts';
import type { Database } from './database.ts';
import { formatOf } from './migrate.ts';
import { countInSlices } from './slices.ts';

export async function checkStore(database: Database): Promise<RouteOutput<'checkStore'>> {
  const problems = await database.findDamage();
  return { ok: problems.length === 0, driver: database.driver, format: await formatOf(database.db), problems };
}

export async function backUpStore(database: Database): Promise<Backup> {
  const { db } = database;
  const memories = await countInSlices(db, 'memories', db.selectFrom('memories').where('deleted_at', 'is', null));
  // Windows allows no colon in a name.
  const path = await database.snapshot(`backup-${now().replace(/[:.]/g, '')}`);
  return { path, bytes: statSync(path).size, memories };
}
