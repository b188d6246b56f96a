// Reads what was captured, session by session, and proposes or promotes what it finds.
import type { SelectQueryBuilder } from 'kysely';
import type { Consolidation, SchedulerStatus } from '../../../protocol/observations.ts';
import type { Proposal } from '../../../protocol/proposals.ts';
import { atMostEach } from '../../../system/collections.ts';
import { now } from '../../../system/time.ts';
import { type Actor, transact } from '../../accounts/actor.ts';
import { giveWay } from '../../db/give-way.ts';
import { countRows } from '../../db/paging.ts';
import type { Db, Row, Tables } from '../../db/tables.ts';
import { writeMemories, type Writer } from '../../memory/transaction.ts';
import { ownFindings } from '../proposals/rows.ts';
import { readSettings, writeSettings } from './config.ts';
import { type Finding, recurring, RECURRING_SESSIONS, resolvedFailures, runsIn } from './findings.ts';
import { promote, propose } from './proposals.ts';

/** Some agents never say that a session has ended. */
const QUIET_MS = 10 * 60_000;
const MAX_EVENTS = 1000;
const SCHEDULER_KEY = { id: 'scheduler', name: 'scheduler' };

function observed({ db, user }: Actor): SelectQueryBuilder<Tables, 'observations', object> {
  return db.selectFrom('observations').where('owner_id', '=', user.id);
}

/** The embedded scheduler's run, for each user who has it on and has something new. */
export async function consolidateAll(db: Db, asWriter: (actor: Actor) => Writer): Promise<void> {
  for (const user of await db.selectFrom('users').selectAll().execute()) {
    const actor = { db, user, key: SCHEDULER_KEY };
    const hasPending = await observed(actor).select('id').where('consolidated', '=', 0).limit(1).executeTakeFirst();
    if (hasPending && (await readSettings(actor)).consolidation_scheduler === 'embedded')
      await consolidate(asWriter(actor), 'finished');
  }
}

export async function consolidate(writer: Writer, which: 'finished' | 'all'): Promise<Consolidation> {
  const sessions = await observed(writer).select('session_id').distinct().where('consolidated', '=', 0).execute();
  const proposed: Proposal[] = [];
  let observations = 0;
  for (const { session_id } of sessions) {
    await transact(writer, async (tx) => {
      const latest = await observed(tx)
        .selectAll()
        .where('session_id', '=', session_id)
        .orderBy('id', 'desc')
        .limit(MAX_EVENTS)
        .execute();
      if (!latest[0] || (which === 'finished' && !isFinished(latest[0]))) return;
      for (const finding of await findingsIn(tx, latest.toReversed())) {
        const proposal = await propose(tx, finding);
        if (proposal) proposed.push(proposal);
      }
      observations += await markConsolidated(tx, session_id);
    });
    await giveWay();
  }
  const promoted = await writeMemories(writer, async (tx) => {
    await writeSettings(tx, { last_run_at: now() });
    if ((await readSettings(tx)).promotion_mode === 'propose') return undefined;
    const made: Proposal[] = [];
    for (const open of await ownFindings(tx, 'proposed').selectAll().orderBy('id').execute())
      made.push(await promote(tx, open));
    return made;
  });
  return {
    observations,
    proposed: promoted ? 0 : proposed.length,
    promoted: promoted?.length ?? 0,
    open: await countRows(ownFindings(writer, 'proposed')),
    items: promoted ?? proposed,
  };
}

export async function schedulerStatus(actor: Actor): Promise<SchedulerStatus> {
  return {
    ...(await readSettings(actor)),
    observations: await countRows(observed(actor)),
    pending: await countRows(observed(actor).where('consolidated', '=', 0)),
    proposals: await countRows(ownFindings(actor, 'proposed')),
    promoted: await countRows(ownFindings(actor, 'promoted')),
  };
}

function isFinished({ kind, created_at }: Row<'observations'>): boolean {
  return kind === 'session_end' || Date.now() - Date.parse(created_at) > QUIET_MS;
}

async function findingsIn(actor: Actor, session: Row<'observations'>[]): Promise<Finding[]> {
  const findings = resolvedFailures(session);
  const runs = runsIn(session);
  const unsettled = runs.filter(
    ({ exit_code, plain }) => exit_code === 0 || !runs.some((run) => run.plain === plain && run.exit_code === 0),
  );
  for (const run of unsettled
    .filter(({ signature }) => signature)
    .filter(atMostEach(1, ({ signature }) => signature))) {
    const sessions = await observed(actor)
      .select('session_id')
      .distinct()
      .where('signature', '=', run.signature)
      .execute();
    const finding = sessions.length >= RECURRING_SESSIONS && recurring(run, sessions.length);
    if (finding) findings.push(finding);
  }
  return findings;
}

async function markConsolidated({ db, user }: Actor, session_id: string): Promise<number> {
  const unread = { owner_id: user.id, session_id, consolidated: 0 as const };
  return (
    await db
      .updateTable('observations')
      .set({ consolidated: 1 })
      .where((where) => where.and(unread))
      .returning('id')
      .execute()
  ).length;
}
