// Boot's table of contents. Some notes matter for a reason that no prompt shows, so the agent gets to choose.
import { partition, sumBy, takeWhile, uniq, uniqBy } from 'es-toolkit';
import { type SelectQueryBuilder, sql, type SqlBool } from 'kysely';
import { escapeTags } from '../../protocol/injected.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { GIT_KB } from '../../protocol/uris.ts';
import { groupBy } from '../../system/collections.ts';
import type { Actor } from '../accounts/actor.ts';
import { countRows } from '../db/paging.ts';
import type { Row, Tables } from '../db/tables.ts';
import { isRepeat, standingsOf } from '../memory/links/standing.ts';
import { marksOf } from '../memory/marks.ts';
import { currentNotes } from '../memory/read.ts';
import { type View, withoutGit } from '../memory/scopes.ts';
import { pathsIn } from '../text/paths.ts';
import { gistOf, topicsOf } from './note-gists.ts';
import { refsOf } from './note-refs.ts';
import { markOf } from './render.ts';

/** Each query reads at most this many notes, in the order of an index, so a large store boots as fast as a small one. */
const SAMPLE = 150;
const MAX_LINES = 100;
const MAX_COUNTED = 2000;
/** As much as `titleFrom` reads. */
const OPENING_CHARS = 2000;
/** The newest notes have had no time to be used, so they follow the most useful few. */
const [LEADING, NEWEST] = [10, 5];
const CLOSING_BYTES = 220;

const COLUMNS = ['id', 'uri', 'title', 'tags', 'files', 'package', 'kb_id', 'use_count', 'updated_at'] as const;

type Note = Pick<Row<'memories'>, (typeof COLUMNS)[number] | 'text'> & { votes: number | null };

/** Whole lines within `room` bytes, or nothing if no note fits. */
export async function noteList(actor: Actor, view: View, room: number): Promise<string | undefined> {
  const maxBytes = Math.min(room, LIMITS.noteListBytes);
  const heading = `## Notes${view.repo ? ' on this project' : ''}, cut short: \`get\` those that bear on your task`;
  if (maxBytes <= sizeOf([heading])) return undefined;
  const repos = view.repo ? [...new Set([...view.repos, ...(view.parents ?? [])])] : [''];
  // The repository's files get only the room that other notes leave.
  const samples = [await sampleNotes(actor, withoutGit(view), repos)];
  if (view.gitFiles) samples.push(await sampleNotes(actor, { ...view, kbs: [GIT_KB] }, repos));
  const [sampled, total] = [samples.flatMap((sample) => sample.notes), sumBy(samples, (sample) => sample.total)];
  const packageFirst = samples.flatMap((sample) =>
    partition(sample.notes, (note) => isOfPackage(note, view) && !isDownVoted(note)),
  );
  const ordered = await withoutOutdated(actor, view, packageFirst.flatMap(mostUsefulFirst));
  const refs = await refsOf(actor, view, ordered.slice(0, MAX_LINES));
  const notes = ordered.filter(({ id }) => refs.get(id) !== null);
  const marks = await marksOf(actor, notes.slice(0, MAX_LINES));
  const byTitle = groupBy(notes, ({ title }) => title);

  const lines = [heading];
  for (const note of notes) {
    const ref = refs.get(note.id);
    if (!ref) break;
    const gist = gistOf(note, ref, byTitle.get(note.title)!.length > 1);
    const line = escapeTags(`${ref} ${markOf(marks.get(note.id))}${gist}`.trimEnd());
    if (sizeOf([...lines, line]) > maxBytes) break;
    lines.push(line);
  }
  const unlisted = (): number => total - (sampled.length - notes.length) - (lines.length - 1);
  if (unlisted() <= 0) return lines.length > 1 ? lines.join('\n') : undefined;

  const closingBytes = Math.min(CLOSING_BYTES, maxBytes / 4);
  while (lines.length > 1 && sizeOf(lines) + closingBytes > maxBytes) lines.pop();
  if (lines.length === 1) return undefined;
  const count = total > MAX_COUNTED ? `Over ${MAX_COUNTED - MAX_LINES}` : String(unlisted());
  const topics = topicsOf(notes.slice(lines.length - 1, lines.length + SAMPLE).filter((note) => !isDownVoted(note)));
  const closingWith = (some: string[]): string =>
    escapeTags(`${count} more, which \`search\` finds${some.length > 0 ? `. Topics: ${some.join(', ')}` : '.'}`);
  while (topics.length > 0 && sizeOf([...lines, closingWith(topics)]) > maxBytes) topics.pop();
  const whole = [...lines, closingWith(topics)];
  return (sizeOf(whole) <= maxBytes ? whole : lines).join('\n');
}

function sizeOf(lines: string[]): number {
  return Buffer.byteLength(lines.join('\n'));
}

/** The most used, the newest, the up-voted and the package's notes, each with only the start of its text. */
async function sampleNotes(
  { db, user }: Actor,
  view: View,
  repos: string[],
): Promise<{ notes: Note[]; total: number }> {
  // Boot shows pinned notes apart.
  const visible = currentNotes(db, view).where('pinned_at', 'is', null);
  const read = (query: typeof visible): SelectQueryBuilder<Tables, 'memories', Note> =>
    query
      .select(COLUMNS)
      .select(({ selectFrom }) => [
        sql<string>`substr(text, 1, ${sql.lit(OPENING_CHARS)})`.as('text'),
        selectFrom('feedback')
          .select('votes')
          .whereRef('memory_id', '=', 'memories.id')
          .where('feedback.owner_id', '=', user.id)
          .as('votes'),
      ]);
  const notes: Note[] = [];
  let total = 0;
  // One repository at a time: for several, the database would sort all of their notes.
  for (const repo of repos) {
    const own = read(visible)
      .where('repo', '=', repo)
      .orderBy('use_count', 'desc')
      .orderBy('updated_at', 'desc')
      .limit(SAMPLE);
    const [used, unused] = [
      await own.where('use_count', '>', 0).execute(),
      await own.where('use_count', '=', 0).execute(),
    ];
    notes.push(...used, ...unused);
    if (used.length < SAMPLE && unused.length < SAMPLE) total += used.length + unused.length;
    else {
      const some = visible
        .select(sql.lit(1).as('one'))
        .where('repo', '=', repo)
        .limit(MAX_COUNTED + 1);
      total += await countRows(db.selectFrom(some.as('counted')));
    }
  }
  if (total === notes.length) return { notes, total };

  // By id and from the votes' side, or the database would read the whole repository.
  const listable = (id: string): typeof visible =>
    visible
      .select('id')
      .where(sql<SqlBool>`memories.id = ${sql.ref(id)}`)
      .where('repo', 'in', repos);
  const upVoted = db
    .selectFrom('feedback as voted')
    .select('memory_id')
    .where('voted.owner_id', '=', user.id)
    .where('votes', '>', 0)
    .where(({ exists }) => exists(listable('voted.memory_id')))
    .orderBy('votes', 'desc')
    .orderBy('voted.created_at', 'desc')
    .limit(MAX_LINES);
  const inPackage = db
    .selectFrom('memories as saved')
    .select('saved.id')
    // The second condition is that of the partial index, which is used only if the query spells it out.
    .where(sql<SqlBool>`saved.package = ${view.package ?? ''} and saved.package != ''`)
    .where(({ exists }) => exists(listable('saved.id')))
    .orderBy('saved.updated_at', 'desc')
    .limit(MAX_LINES);
  for (const ids of view.package ? [upVoted, inPackage] : [upVoted])
    notes.push(...(await read(db.selectFrom('memories').where('id', 'in', ids)).execute()));
  return { notes: uniqBy(notes, ({ id }) => id), total };
}

/** It was saved in the package in hand, or names a path there. */
function isOfPackage(note: Note, { package: folder }: View): boolean {
  if (!folder) return false;
  const named = note.text.includes(folder) ? pathsIn(note.text) : [];
  return [note.package, ...JSON.parse(note.files), ...named].some((path) => `${path}/`.startsWith(`${folder}/`));
}

function mostUsefulFirst(notes: Note[]): Note[] {
  const newestFirst = notes.toSorted((a, b) => b.updated_at.localeCompare(a.updated_at) || b.id.localeCompare(a.id));
  // Among equals, titles take turns, so that the notes of one imported section do not fill the list.
  const sections = [...groupBy(newestFirst, ({ title }) => title).values()];
  const turns = new Map(sections.flatMap((section) => section.map((note, turn) => [note, turn] as const)));
  const ranked = newestFirst.toSorted((a, b) => usefulnessOf(b) - usefulnessOf(a) || turns.get(a)! - turns.get(b)!);
  const newest = newestFirst.filter((note) => !isDownVoted(note) && turns.get(note) === 0).slice(0, NEWEST);
  return uniqBy([...ranked.slice(0, LEADING), ...newest, ...ranked], ({ id }) => id);
}

/** A newer note takes the rank of one that it updates, and near-duplicates take one line. */
async function withoutOutdated(actor: Actor, view: View, notes: Note[]): Promise<Note[]> {
  const byId = new Map(notes.map((note) => [note.id, note]));
  const standings = await standingsOf(actor, () => view, [...byId.keys()]);
  const ids = uniq(
    notes.flatMap(({ id }) => {
      const successors = takeWhile(standings.get(id)?.successors ?? [], ({ effect }) => effect !== 'marks');
      return [...successors.map(({ note }) => note.id).reverse(), id];
    }),
  ).filter((id) => byId.has(id) && standings.get(id)?.successors[0]?.effect !== 'hides');
  return ids.filter((id) => !isRepeat(id, ids, (each) => standings.get(each)?.twins)).map((id) => byId.get(id)!);
}

/** An up-vote counts as three uses. Only a down-voted note is below zero, however often it was used. */
function usefulnessOf({ use_count, votes }: Note): number {
  return votes && votes < 0 ? votes : 2 * (votes ?? 0) + Math.log2(1 + use_count);
}

function isDownVoted(note: Note): boolean {
  return usefulnessOf(note) < 0;
}
