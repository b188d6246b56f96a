// Boot's pinned notes. Each is shown whole or, if there is no room for it, named.
import { sum } from 'es-toolkit';
import { sql, type SqlBool } from 'kysely';
import { escapeTags } from '../../protocol/injected.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { oldAgeOf } from '../../protocol/marks.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Row } from '../db/tables.ts';
import { marksOf } from '../memory/marks.ts';
import { hasOwnTitle } from '../memory/naming.ts';
import { currentMemories } from '../memory/read.ts';
import type { View } from '../memory/scopes.ts';
import { refsOf } from './note-refs.ts';
import { markOf } from './render.ts';

/** More than boot can name. */
const MAX_PINNED = 200;
const NO_ROOM_HEADING = '## Pinned too, with no room here: `get` each before you start';

export interface PinnedNote extends Pick<Row<'memories'>, 'id' | 'text_hash'> {
  /** What `get` takes. */
  ref: string;
  section: string;
}

export interface Pinned {
  text: string;
  whole: PinnedNote[];
  leftOut: PinnedNote[];
}

/** In the order in which they were pinned, so that a new pin never displaces an older one. */
export async function pinnedNotes(actor: Actor, view: View): Promise<PinnedNote[]> {
  // In a subquery, or the database would read the whole repository in place of the pins' index.
  const isCurrent = currentMemories(actor.db, view)
    .select('id')
    .where(sql<SqlBool>`memories.id = pinned.id`);
  const rows = await actor.db
    .selectFrom('memories as pinned')
    .select(['id', 'uri', 'title', 'text_hash', 'kb_id', 'updated_at'])
    // A longer text never fits.
    .select(sql<string>`substr(ltrim(text), 1, ${sql.lit(LIMITS.bootBytes)})`.as('text'))
    .where('pinned_at', '>', '')
    .where(({ exists }) => exists(isCurrent))
    .orderBy('pinned_at')
    .orderBy('id')
    .limit(MAX_PINNED)
    .execute();
  if (rows.length === 0) return [];
  const [refs, marks] = [await refsOf(actor, view, rows), await marksOf(actor, rows)];
  return rows.flatMap((row) => {
    const { id, text_hash } = row;
    const ref = refs.get(id);
    if (!ref) return [];
    const title = hasOwnTitle(row) ? `${row.title}\n` : '';
    const mark = markOf(marks.get(id), oldAgeOf(row.updated_at));
    return [{ id, text_hash, ref, section: escapeTags(`## Pinned: ${ref}\n${mark}${title}${row.text.trim()}`) }];
  });
}

export function fitPinned(notes: PinnedNote[], room: number): Pinned {
  const all = wholeWithin(notes, room);
  const namesBytes = Math.min(sizeOf(namesOf(notes, room)), Math.max(room / 5, 200));
  const whole = all.length === notes.length ? all : wholeWithin(notes, room - namesBytes);
  const leftOut = notes.filter((note) => !whole.includes(note));
  const sections = whole.map(({ section }) => section);
  if (leftOut.length > 0) sections.push(namesOf(leftOut, room - sum(sections.map(sizeOf))));
  return { text: sections.join('\n\n'), whole, leftOut };
}

function wholeWithin(notes: PinnedNote[], room: number): PinnedNote[] {
  const fitting: PinnedNote[] = [];
  for (const note of notes) {
    if (sizeOf(note.section) > room) continue;
    fitting.push(note);
    room -= sizeOf(note.section);
  }
  return fitting;
}

function namesOf(notes: PinnedNote[], room: number): string {
  const naming = (count: number): string => {
    const rest = count < notes.length ? ['The command `memhub list --pinned` shows the rest.'] : [];
    return escapeTags([NO_ROOM_HEADING, ...notes.slice(0, count).map(({ ref }) => ref), ...rest].join('\n'));
  };
  if (sizeOf(naming(notes.length)) <= room) return naming(notes.length);
  let count = 0;
  while (sizeOf(naming(count + 1)) <= room) count++;
  return naming(count);
}

/** With the blank line that follows it. */
export function sizeOf(section: string): number {
  return section ? Buffer.byteLength(section) + 2 : 0;
}
