// When a note was last said to be true.
import { takeWhile } from 'es-toolkit';
import { isStamp, type Stamp } from '../../../protocol/stamps.ts';
import { groupBy } from '../../../system/collections.ts';
import { now } from '../../../system/time.ts';
import type { Db, Row } from '../../db/tables.ts';
import { cleanTags } from '../../text/clean.ts';
import { contentOf } from '../rows.ts';
import { revise, type Saved } from '../save.ts';
import type { MemoryTx } from '../transaction.ts';

/** As many as an import takes. */
export const MAX_TAGS = 50;

type Dated = Pick<Row<'memories'>, 'id' | 'text' | 'tags' | 'version' | 'updated_at'>;

/** One word, so that search does not take its parts for numbers. It sorts as the time does. */
function compact(time: string): string {
  return time.replace(/[-:.]/g, '');
}

/** Empty if it has none. */
export function stampOf({ tags }: Pick<Dated, 'tags'>, stamp: Stamp): string {
  const tag = (JSON.parse(tags) as string[]).find((each) => isStamp(each) && each.startsWith(stamp));
  return tag?.slice(stamp.length + 1) ?? '';
}

export async function addStamp(tx: MemoryTx, row: Row<'memories'>, stamp: Stamp, time = now()): Promise<Saved> {
  if (stampOf(row, stamp) >= compact(time)) return { row, status: 'unchanged' };
  const others = (JSON.parse(row.tags) as string[]).filter((tag) => !isStamp(tag) || !tag.startsWith(stamp));
  const tags = cleanTags([...others.slice(0, MAX_TAGS - 1), `${stamp}:${compact(time)}`]);
  return revise(tx, row, { ...contentOf(row), tags, version: row.version + 1, updated_at: now() });
}

/** By id, in the form of a stamp. A new tag, cue or title does not make a note's text any newer. */
export async function statedTimes(db: Db, notes: Dated[]): Promise<Map<string, string>> {
  const edited = notes.filter(({ version }) => version > 1).map(({ id }) => id);
  const earlier = db
    .selectFrom('memory_versions as earlier')
    .innerJoin('memories', 'memories.id', 'earlier.memory_id')
    .select(({ eb }) => [
      'memory_id',
      'earlier.updated_at',
      eb('earlier.text', '=', eb.ref('memories.text')).as('is_same'),
    ])
    .where('memory_id', 'in', edited)
    .orderBy('earlier.version', 'desc');
  const versions = groupBy(edited.length > 0 ? await earlier.execute() : [], ({ memory_id }) => memory_id);
  return new Map(
    notes.map((note) => {
      const same = takeWhile(versions.get(note.id) ?? [], ({ is_same }) => Boolean(is_same));
      const [written, restated] = [compact((same.at(-1) ?? note).updated_at), stampOf(note, 'restated')];
      return [note.id, restated > written ? restated : written];
    }),
  );
}
