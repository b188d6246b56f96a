// Finds memories that only add noise. It supersedes or forgets them, and `restore` undoes both.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { chunk } from 'es-toolkit';
import { LIMITS } from '../../protocol/limits.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { oneLine } from '../../protocol/text.ts';
import type { Finding } from '../../protocol/upkeep.ts';
import { HANDOFF_URI } from '../../protocol/uris.ts';
import { groupBy } from '../../system/collections.ts';
import { sha256 } from '../../system/hash.ts';
import { daysAgo } from '../../system/time.ts';
import { reachableKbs } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import { type Row, WAS_INJECTED } from '../db/tables.ts';
import { markForgotten, supersede } from './forget.ts';
import { AUTOMATIC_ORIGIN, hasOwnTitle } from './naming.ts';
import { currentMemories, currentNotes } from './read.ts';
import { labelOf } from './rows.ts';
import { type View, viewFor } from './scopes.ts';
import { writeMemories, type Writer } from './transaction.ts';

const UNUSED_DAYS = 90;
const BATCH = 200;

type Seen = Pick<Row<'memories'>, 'id' | 'uri' | 'title' | 'version'>;
type Found = Seen & Pick<Finding, 'problem'> & { keeper?: Seen };

export async function tidyStore(
  writer: Writer,
  { apply = false }: RouteRequest<'tidyStore'>,
): Promise<RouteOutput<'tidyStore'>> {
  // Shared knowledge bases are left alone.
  const kbs = (await reachableKbs(writer)).filter(({ visibility }) => visibility === 'private').map(({ id }) => id);
  const view = { ...(await viewFor(writer, { all: true })), kbs };
  const stale = await staleIn(writer, view);
  const found = [...stale, ...(await duplicatesIn(writer, view, new Set(stale.map(({ id }) => id))))];
  for (const batch of apply ? chunk(found, BATCH) : []) {
    await writeMemories(writer, async (tx) => {
      // Either may have been edited or forgotten since it was read.
      const isAsSeen = async ({ id, version }: Seen): Promise<boolean> =>
        Boolean(
          await currentMemories(tx.db, view)
            .select('id')
            .where((where) => where.and({ id, version }))
            .executeTakeFirst(),
        );
      for (const { keeper, ...memory } of batch) {
        if (!(await isAsSeen(memory)) || (keeper && !(await isAsSeen(keeper)))) continue;
        if (keeper) await supersede(tx, memory.id, keeper.id);
        else await markForgotten(tx, memory.id).then(() => audit(tx, 'memory.forgotten', memory.id));
      }
    });
    await yieldToEventLoop();
  }
  return {
    applied: apply,
    findings: found.map(({ problem, keeper, ...memory }) => ({ ...labelOf(memory), problem, kept: keeper?.uri })),
  };
}

async function staleIn({ db, user }: Actor, view: View): Promise<Found[]> {
  const own = currentMemories(db, view).select(['id', 'uri', 'title', 'version']).where('owner_id', '=', user.id);
  const handoffs = await own
    .where('uri', '=', HANDOFF_URI)
    .where('updated_at', '<', daysAgo(LIMITS.handoffDays))
    .execute();
  const unused = await own
    .where((where) => where.and({ origin: AUTOMATIC_ORIGIN, use_count: 0 }))
    .where('updated_at', '<', daysAgo(UNUSED_DAYS))
    .where('id', 'not in', db.selectFrom('recall_hits').select('memory_id').where('detail', 'like', WAS_INJECTED))
    .where('id', 'not in', db.selectFrom('feedback').select('memory_id').where('votes', '>', 0))
    .execute();
  return [
    ...handoffs.map((row): Found => ({ ...row, problem: 'expired_handoff' })),
    ...unused.map((row): Found => ({ ...row, problem: 'unused_automatic' })),
  ];
}

/** Notes in one place that differ only in their case, spacing and final punctuation. The most opened, then the oldest, stays. */
async function duplicatesIn({ db, user }: Actor, view: View, leaving: Set<string>): Promise<Found[]> {
  const notes = currentNotes(db, view).selectAll().where('owner_id', '=', user.id).orderBy('id').limit(BATCH);
  const seen: (Seen & { key: string; use_count: number })[] = [];
  for (let after: string | undefined = ''; after !== undefined; await yieldToEventLoop()) {
    const rows: Row<'memories'>[] = await notes.where('id', '>', after).execute();
    for (const row of rows.filter(({ id }) => !leaving.has(id))) {
      // Under two titles, one text may say two things.
      const said = [hasOwnTitle(row) ? row.title : '', row.text].map((text) =>
        oneLine(text)
          .toLowerCase()
          .replace(/[.。!！]$/, ''),
      );
      seen.push({
        ...labelOf(row),
        version: row.version,
        use_count: row.use_count,
        key: sha256(JSON.stringify([row.kb_id, row.repo, row.branch, said])),
      });
    }
    after = rows.at(-1)?.id;
  }
  return [...groupBy(seen, ({ key }) => key).values()].flatMap((alike) => {
    const [keeper, ...copies] = alike.sort((a, b) => b.use_count - a.use_count);
    return copies.map((copy): Found => ({ ...copy, problem: 'duplicate', keeper }));
  });
}
