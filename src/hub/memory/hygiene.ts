// Finds memories that only add noise. It merges or forgets them, and `restore` undoes both.
import { chunk } from 'es-toolkit';
import { LIMITS } from '../../protocol/limits.ts';
import type { MemoryLabel } from '../../protocol/memories.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import type { Finding } from '../../protocol/upkeep.ts';
import { HANDOFF_URI } from '../../protocol/uris.ts';
import { daysAgo } from '../../system/time.ts';
import { reachableKbs } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import { giveWay } from '../db/give-way.ts';
import { inSlices } from '../db/slices.ts';
import { type Row, WAS_INJECTED } from '../db/tables.ts';
import { duplicatesAmong, merge, nearDuplicatesAmong, ownNotes, type Seen } from './duplicates.ts';
import { markForgotten } from './forget.ts';
import { replacementsOf } from './links/standing.ts';
import { AUTOMATIC_ORIGIN } from './naming.ts';
import { currentMemories } from './read.ts';
import { labelOf } from './rows.ts';
import { type View, viewFor } from './scopes.ts';
import { writeMemories, type Writer } from './transaction.ts';

const UNUSED_DAYS = 90;
const BATCH = 200;

type Found = Seen & Pick<Finding, 'problem'> & { keeper?: Seen };

export async function tidyStore(
  writer: Writer,
  { apply = false }: RouteRequest<'tidyStore'>,
): Promise<RouteOutput<'tidyStore'>> {
  // Shared knowledge bases are left alone.
  const kbs = (await reachableKbs(writer)).filter(({ visibility }) => visibility === 'private').map(({ id }) => id);
  const view = { ...(await viewFor(writer, { all: true })), kbs };
  const stale = await staleIn(writer, view);
  const replaced = await replacedIn(writer, view);
  // A replaced note is not merged: it would pass its age on to a copy that is current.
  const notes = without(await ownNotes(writer, view), [...stale, ...replaced]);
  const copies = await duplicatesAmong(notes);
  const nearCopies = await nearDuplicatesAmong(writer, without(notes, copies));
  const found: Found[] = [...stale, ...copies, ...nearCopies];
  if (apply) await retire(writer, view, found);
  return {
    applied: apply,
    findings: found.map(({ problem, keeper, ...memory }) => ({ ...labelOf(memory), problem, kept: keeper?.uri })),
    likely_replaced: without(replaced, stale),
  };
}

function without<Item extends { id: string }>(items: Item[], others: { id: string }[]): Item[] {
  const ids = new Set(others.map(({ id }) => id));
  return ids.size === 0 ? items : items.filter(({ id }) => !ids.has(id));
}

async function retire(writer: Writer, view: View, found: Found[]): Promise<void> {
  for (const batch of chunk(found, BATCH)) {
    await writeMemories(writer, async (tx) => {
      // Either may have been edited or forgotten since it was read.
      const asSeen = ({ id, text_hash }: Seen): Promise<Row<'memories'> | undefined> =>
        currentMemories(tx.db, view)
          .selectAll()
          .where((where) => where.and({ id, text_hash }))
          .executeTakeFirst();
      for (const { keeper, ...seen } of batch) {
        const [memory, kept] = [await asSeen(seen), keeper && (await asSeen(keeper))];
        if (memory && kept) await merge(tx, memory, kept);
        else if (memory && !keeper)
          await markForgotten(tx, memory.id).then(() => audit(tx, 'memory.forgotten', memory.id));
        await giveWay(tx.db);
      }
    });
    await giveWay();
  }
}

async function replacedIn(actor: Actor, view: View): Promise<MemoryLabel[]> {
  const { db, user } = actor;
  const older = db.selectFrom('note_links').select('older_id').where('relation', '!=', 'repeats');
  const notes = await currentMemories(db, view)
    .select(['id', 'uri', 'title'])
    .where('owner_id', '=', user.id)
    .where('id', 'in', older)
    .orderBy('id')
    .execute();
  const marks = await replacementsOf(actor, notes);
  return notes.filter(({ id }) => marks.has(id)).map((note) => ({ ...note, ...marks.get(note.id) }));
}

async function staleIn({ db, user }: Actor, view: View): Promise<Found[]> {
  const own = currentMemories(db, view).select(['id', 'uri', 'title', 'text_hash']).where('owner_id', '=', user.id);
  const handoffs = await own
    .where('uri', '=', HANDOFF_URI)
    .where('updated_at', '<', daysAgo(LIMITS.handoffDays))
    .execute();
  const unused = own
    .where((where) => where.and({ origin: AUTOMATIC_ORIGIN, use_count: 0 }))
    .where('pinned_at', 'is', null)
    .where('updated_at', '<', daysAgo(UNUSED_DAYS))
    .where('id', 'not in', db.selectFrom('recall_hits').select('memory_id').where('detail', 'like', WAS_INJECTED))
    .where('id', 'not in', db.selectFrom('feedback').select('memory_id').where('votes', '>', 0));
  const found = handoffs.map((row): Found => ({ ...row, problem: 'expired_handoff' }));
  for await (const rows of inSlices(db, 'memories', unused))
    for (const row of rows) found.push({ ...row, problem: 'unused_automatic' });
  return found;
}
