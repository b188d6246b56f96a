// Finds the notes that are tied to a file or a command. It runs for every tool call, and nearly always finds nothing new.
import { sql } from 'kysely';
import { atMostEach } from '../../../system/collections.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { View } from '../../memory/scopes.ts';
import { holdsFor } from '../../memory/stale/stale-names.ts';
import type { Anchor } from '../../text/anchors/anchor.ts';
import { type Candidate, loadCandidates } from '../candidates.ts';
import { matchesLookup } from './retriever.ts';

const MAX_KEYS = 200;
const MAX_ANCHORS = 200;
/** A note that names the exact file describes it well enough. One that only lists it among many does not. */
const WEAKEST = 0.2;

export interface AnchorLookup {
  keys: string[];
  /** From 0 to 1: how surely the event is about what the anchor names. `home` is the note's package, or empty. */
  fitOf(anchor: Anchor, home: string): number;
}

const keysOf = ({ keys }: AnchorLookup): string[] => [...new Set(keys)].slice(0, MAX_KEYS);

/** One indexed query, before any work on who may see what. */
export async function hasAnchors({ db }: Actor, lookup: AnchorLookup): Promise<boolean> {
  const keys = sql.join(keysOf(lookup));
  const named = sql<Anchor>`select kind, name from anchors where key in (${keys})
    union select 'file', '' from stale_names where moved_key in (${keys}) limit ${MAX_ANCHORS}`;
  const { rows } = await named.execute(db);
  // A file's fit depends on the note's package.
  return rows.length === MAX_ANCHORS || rows.some((anchor) => anchor.kind === 'file' || lookup.fitOf(anchor, '') > 0);
}

/** The strongest first, without the notes that `context` has been shown. */
export async function retrieveByAnchors(
  actor: Actor,
  lookup: AnchorLookup,
  { view, limit, context = '' }: { view: View; limit: number; context?: string },
): Promise<Candidate[]> {
  const named = actor.db
    .selectFrom('anchors')
    .select(['passage_id', 'kind', 'name', 'key', 'weight'])
    .where('key', 'in', keysOf(lookup));
  // An anchor follows its file to where the reader's checkout has it now.
  const moved = actor.db
    .selectFrom('stale_names')
    .innerJoin('anchors', (join) =>
      join.onRef('anchors.passage_id', '=', 'stale_names.passage_id').onRef('anchors.name', '=', 'stale_names.name'),
    )
    .select(['anchors.passage_id', 'kind', 'moved_to as name', 'moved_key as key', 'weight'])
    .where('moved_key', 'in', keysOf(lookup))
    .where(holdsFor(actor));
  const rows = await actor.db
    .selectFrom(named.unionAll(moved).as('anchors'))
    .innerJoin('passages', 'passages.id', 'anchors.passage_id')
    .innerJoin('memories', 'memories.id', 'passages.memory_id')
    .select(['passage_id', 'memory_id', 'kind', 'name', 'key', 'weight', 'package'])
    .where(matchesLookup({ view }))
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom('shown_texts')
            .select('text_hash')
            .where('shown_texts.owner_id', '=', actor.user.id)
            .where('session_id', '=', context)
            .whereRef('shown_texts.text_hash', '=', 'memories.text_hash'),
        ),
      ),
    )
    .orderBy('weight', 'desc')
    .orderBy('passage_id', 'desc')
    .limit(MAX_ANCHORS)
    .execute();
  const ties = rows
    .map((row) => ({ ...row, strength: (row.weight / 100) * lookup.fitOf(row as Anchor, row.package) }))
    .filter(({ strength }) => strength >= WEAKEST)
    .sort((a, b) => b.strength - a.strength)
    .filter(atMostEach(1, ({ memory_id }) => memory_id))
    .slice(0, limit);
  if (ties.length === 0) return [];
  const names = ties.map(({ name }) => name).join('\n');
  const candidates = await loadCandidates(
    actor,
    names,
    ties.map(({ passage_id }) => passage_id),
  );
  return candidates.map((candidate) => {
    const { strength, name } = ties.find(({ passage_id }) => passage_id === candidate.passage.id)!;
    return { ...candidate, score: strength, features: { ...candidate.features, tie: { strength, name } } };
  });
}
