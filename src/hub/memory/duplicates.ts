// Finds the user's notes that say the same in one place, and merges them.
import { isStamp } from '../../protocol/stamps.ts';
import { oneLine } from '../../protocol/text.ts';
import { groupBy } from '../../system/collections.ts';
import { sha256 } from '../../system/hash.ts';
import { now } from '../../system/time.ts';
import type { Actor } from '../accounts/actor.ts';
import { mapGivingWay } from '../db/give-way.ts';
import { inSlices } from '../db/slices.ts';
import type { Row } from '../db/tables.ts';
import { cleanFiles, cleanTags } from '../text/clean.ts';
import { supersede } from './forget.ts';
import { MAX_TAGS } from './links/stated.ts';
import { hasOwnTitle } from './naming.ts';
import { pinColumns } from './pins.ts';
import { currentNotes } from './read.ts';
import { contentOf, labelOf, toCuesColumn } from './rows.ts';
import { revise } from './save.ts';
import type { View } from './scopes.ts';
import type { MemoryTx } from './transaction.ts';
import { addUsage, usageOf } from './usage.ts';

const PAGE = 400;

export type Seen = Pick<Row<'memories'>, 'id' | 'uri' | 'title' | 'text_hash'>;
export type Copy = Seen & { problem: 'duplicate' | 'near_duplicate'; keeper: Seen };
type Note = Seen & { place: string; said: string; length: number; use_count: number };

/** Notes that differ only in their case, spacing and final punctuation. The most opened, then the oldest, stays. */
export async function duplicatesAmong(notes: Note[]): Promise<Copy[]> {
  const keepers = new Map<string, Note>();
  const copies: Note[] = [];
  await mapGivingWay(notes, (note) => {
    const rival = keepers.get(note.said);
    const stays = !rival || (rival.use_count - note.use_count || oldestFirst(note, rival)) < 0;
    if (stays) keepers.set(note.said, note);
    if (rival) copies.push(stays ? rival : note);
  });
  return copies
    .sort(oldestFirst)
    .map((copy): Copy => ({ ...copy, problem: 'duplicate', keeper: keepers.get(copy.said)! }));
}

/** The longest stays, since it may say a little more. Each copy repeats that very note, and not merely another copy. */
export async function nearDuplicatesAmong({ db }: Actor, notes: Note[]): Promise<Copy[]> {
  const links = await db
    .selectFrom('note_links')
    .select(['older_id', 'newer_id'])
    .where('relation', '=', 'repeats')
    .execute();
  const twins = groupBy(
    links.flatMap(
      ({ older_id, newer_id }) =>
        [
          [older_id, newer_id],
          [newer_id, older_id],
        ] as const,
    ),
    ([id]) => id,
  );
  const linked = notes.filter(({ id }) => twins.has(id)).sort((a, b) => b.length - a.length || oldestFirst(a, b));
  const free = new Map(linked.map((note) => [note.id, note]));
  return linked.flatMap((keeper) => {
    if (!free.delete(keeper.id)) return [];
    return twins.get(keeper.id)!.flatMap(([, id]): Copy[] => {
      const copy = free.get(id);
      return copy?.place === keeper.place && free.delete(id) ? [{ ...copy, problem: 'near_duplicate', keeper }] : [];
    });
  });
}

function oldestFirst(a: Note, b: Note): number {
  return a.id < b.id ? -1 : 1;
}

/** Without their texts. */
export async function ownNotes({ db, user }: Actor, view: View): Promise<Note[]> {
  const own = currentNotes(db, view)
    .select(['id', 'uri', 'title', 'text', 'text_hash', 'kb_id', 'repo', 'branch', 'use_count'])
    .where('owner_id', '=', user.id);
  const notes: Note[] = [];
  for await (const rows of inSlices(db, 'memories', own, PAGE)) {
    for (const row of rows) {
      // Under two titles, one text may say two things.
      const said = [hasOwnTitle(row) ? row.title : '', row.text].map((text) =>
        oneLine(text)
          .toLowerCase()
          .replace(/[.。!！]$/, ''),
      );
      const place = JSON.stringify([row.kb_id, row.repo, row.branch]);
      notes.push({
        ...labelOf(row),
        text_hash: row.text_hash,
        place,
        said: sha256(place + JSON.stringify(said)),
        length: row.text.length,
        use_count: row.use_count,
      });
    }
  }
  return notes;
}

/** The keeper gains the copy's tags, cues, files, pin, votes and any title of its own. The copy is superseded, and unchanged. */
export async function merge(tx: MemoryTx, copy: Row<'memories'>, keeper: Row<'memories'>): Promise<void> {
  const both = (field: 'tags' | 'cues' | 'files'): string[] => [
    ...JSON.parse(keeper[field]),
    ...(JSON.parse(copy[field]) as string[]).filter((item) => !isStamp(item)),
  ];
  await revise(
    tx,
    keeper,
    {
      ...contentOf(keeper),
      title: hasOwnTitle(copy) && !hasOwnTitle(keeper) ? copy.title : keeper.title,
      tags: cleanTags([...new Set(both('tags'))].slice(0, MAX_TAGS)),
      cues: toCuesColumn(both('cues')),
      files: cleanFiles(both('files')),
      version: keeper.version + 1,
      updated_at: now(),
    },
    pinColumns(copy.pinned_at ? true : undefined, keeper),
  );
  const [usage] = await usageOf(tx, [copy]);
  if (usage) await addUsage(tx, keeper, usage);
  await supersede(tx, copy.id, keeper.id);
}
