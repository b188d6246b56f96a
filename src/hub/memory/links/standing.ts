// What the links mean for one reader: a link counts only where that reader sees both notes.
import { expressionBuilder } from 'kysely';
import type { Marks } from '../../../protocol/search.ts';
import { groupBy } from '../../../system/collections.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { Db, Row, Tables } from '../../db/tables.ts';
import { breadthIn, isVisible, type View, viewFor } from '../scopes.ts';
import { inChunks } from './neighbours.ts';

const MAX_CHAIN = 12;

export type Linked = Pick<
  Row<'memories'>,
  'id' | 'uri' | 'title' | 'text_hash' | 'owner_id' | 'kb_id' | 'scope' | 'repo' | 'branch'
>;
type Seen = Linked & { is_here: unknown };

export interface Successor {
  note: Linked;
  passage_id: number;
  /** What becomes of the older note: it is left out, it follows this one with a mark, or it only gets the mark. */
  effect: 'hides' | 'leads' | 'marks';
}

export interface Standing {
  /** The note that updates it, the one that updates that, and so on. */
  successors: Successor[];
  /** Near-duplicates that may take its place. */
  twins: Linked[];
}

const EFFECTS: Successor['effect'][] = ['hides', 'leads', 'marks'];

/** By id. Most notes have no link and no entry, and cost one query together, with no call of `getView`. */
export async function standingsOf(
  actor: Actor,
  getView: () => View | Promise<View>,
  ids: string[],
): Promise<Map<string, Standing>> {
  const { db } = actor;
  const links = db.selectFrom('note_links').selectAll();
  const found = await linksAgainst(db, ids);
  if (found.length === 0) return new Map();
  const view = await getView();
  const notes = new Map<string, Seen>();
  const read = async (some: Row<'note_links'>[]): Promise<void> => {
    const unread = some.flatMap(({ older_id, newer_id }) => [older_id, newer_id]).filter((id) => !notes.has(id));
    for (const note of await readLinked(actor, view, unread)) notes.set(note.id, note);
  };
  await read(found);

  const next = new Map<string, Successor | undefined>(ids.map((id) => [id, undefined]));
  let updates = found.filter(({ relation }) => relation !== 'repeats');
  for (let depth = 0; depth < MAX_CHAIN && updates.length > 0; depth++) {
    const reached: string[] = [];
    for (const [id, own] of groupBy(updates, ({ older_id }) => older_id)) {
      const [best] = own
        .flatMap((link) => successorOf(link, notes, actor, view) ?? [])
        .sort((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect) || b.passage_id - a.passage_id);
      next.set(id, best);
      if (best) reached.push(best.note.id);
    }
    const unknown = reached.filter((id) => !next.has(id));
    updates = await inChunks(unknown, (some) =>
      links.where('older_id', 'in', some).where('relation', '!=', 'repeats').execute(),
    );
    await read(updates);
  }

  const pairs = found
    .filter(({ relation }) => relation === 'repeats')
    .flatMap(({ older_id, newer_id }) =>
      [
        [older_id, newer_id],
        [newer_id, older_id],
      ].map((pair) => pair.map((id) => notes.get(id))),
    )
    .filter(([note, twin]) => note && twin?.is_here && !next.get(twin.id) && !isAnothers(twin, note, actor, view));
  const twins = groupBy(pairs as [Seen, Seen][], ([note]) => note.id);
  return new Map(
    ids
      .filter((id) => next.get(id) || twins.has(id))
      .map((id) => [id, { successors: chainFrom(id, next), twins: (twins.get(id) ?? []).map(([, twin]) => twin) }]),
  );
}

export async function hasLinks(db: Db, id: string): Promise<boolean> {
  return (await linksAgainst(db, [id])).length > 0;
}

/** Those by which one of the notes may lose its place. */
function linksAgainst(db: Db, ids: string[]): Promise<Row<'note_links'>[]> {
  return inChunks(ids, (some) =>
    db
      .selectFrom('note_links')
      .selectAll()
      .where(({ or, eb }) =>
        or([eb('older_id', 'in', some), eb('newer_id', 'in', some).and('relation', '=', 'repeats')]),
      )
      .execute(),
  );
}

function chainFrom(id: string, next: Map<string, Successor | undefined>): Successor[] {
  const chain: Successor[] = [];
  for (let step = next.get(id); step && chain.length < MAX_CHAIN; step = next.get(step.note.id)) chain.push(step);
  return chain;
}

function readLinked({ db }: Actor, view: View, ids: string[]): Promise<Seen[]> {
  const isHere = expressionBuilder<Tables, 'memories'>().parens(isVisible({ ...view, everyScope: false }, 'memories'));
  const readable = db
    .selectFrom('memories')
    .select(['id', 'uri', 'title', 'text_hash', 'owner_id', 'kb_id', 'scope', 'repo', 'branch', isHere.as('is_here')]);
  // Knowledge bases are checked here, or the planner might read a whole one.
  return inChunks(ids, async (some) =>
    (await readable.where('id', 'in', some).execute()).filter(({ kb_id }) => view.kbs.includes(kb_id)),
  );
}

function successorOf(
  link: Row<'note_links'>,
  notes: Map<string, Seen>,
  actor: Actor,
  view: View,
): Successor | undefined {
  const [older, newer] = [notes.get(link.older_id), notes.get(link.newer_id)];
  if (!older || !newer) return undefined;
  // A list of every scope shows notes from elsewhere, each as it stands in its own place.
  const isBeside = ['', older.repo].includes(newer.repo) && ['', older.branch].includes(newer.branch);
  if (!(older.is_here ? newer.is_here : isBeside)) return undefined;
  // A project's own rule overrides a general one, however new.
  const isWider = breadthIn(view, newer) > breadthIn(view, older);
  if (isWider && !link.announced) return undefined;
  const isSure = link.relation === 'replaces' && !isWider;
  const effect = isAnothers(newer, older, actor, view) ? 'marks' : isSure ? 'hides' : 'leads';
  return { note: newer, passage_id: link.newer_passage, effect };
}

/** Whether `note` is a teammate's word against the user's own. */
function isAnothers(note: Linked, own: Linked, { user }: Actor, { sharedKbs }: View): boolean {
  return (
    note.owner_id !== user.id &&
    sharedKbs.includes(note.kb_id) &&
    (own.owner_id === user.id || !sharedKbs.includes(own.kb_id))
  );
}

/** Whether a near-duplicate takes this note's place in a list: an earlier one, or the user's own, which gives way to no teammate's. */
export function isRepeat(id: string, list: string[], twinsOf: (id: string) => Linked[] | undefined): boolean {
  return (twinsOf(id) ?? []).some((twin) => {
    const place = list.indexOf(twin.id);
    return place >= 0 && (place < list.indexOf(id) || twinsOf(twin.id)?.every((other) => other.id !== id));
  });
}

/** A source of marks. */
export async function replacementsOf(actor: Actor, memories: { id: string }[]): Promise<Map<string, Marks>> {
  const standings = await standingsOf(
    actor,
    () => viewFor(actor, actor.place ?? {}),
    memories.map(({ id }) => id),
  );
  return new Map(
    [...standings].flatMap(([id, { successors }]) =>
      successors.slice(-1).map(({ note }) => [id, { likely_replaced_by: note.uri }] as const),
    ),
  );
}
