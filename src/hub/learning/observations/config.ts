import type { ObservationConfig } from '../../../protocol/observations.ts';
import type { Actor } from '../../accounts/actor.ts';
import { audit } from '../../accounts/audit.ts';
import type { Row } from '../../db/tables.ts';

type Stored = Omit<Row<'observation_settings'>, 'owner_id'>;

const DEFAULTS: Stored = {
  capture_mode: 'off',
  consolidation_scheduler: 'embedded',
  promotion_mode: 'propose',
  last_run_at: null,
};

export async function readSettings({ db, user }: Actor): Promise<Stored> {
  const stored = db.selectFrom('observation_settings').select(Object.keys(DEFAULTS) as (keyof Stored)[]);
  return (await stored.where('owner_id', '=', user.id).executeTakeFirst()) ?? DEFAULTS;
}

export async function writeSettings(tx: Actor, change: Partial<Stored>): Promise<void> {
  const settings = { ...(await readSettings(tx)), ...change };
  await tx.db
    .insertInto('observation_settings')
    .values({ owner_id: tx.user.id, ...settings })
    .onConflict((conflict) => conflict.column('owner_id').doUpdateSet(settings))
    .execute();
}

export async function getObservationConfig(actor: Actor): Promise<ObservationConfig> {
  const { last_run_at: _, ...config } = await readSettings(actor);
  return config;
}

export async function setObservationConfig(tx: Actor, change: Partial<ObservationConfig>): Promise<ObservationConfig> {
  await writeSettings(tx, change);
  await audit(tx, 'observation.configured', null, change);
  return getObservationConfig(tx);
}
