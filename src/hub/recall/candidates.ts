// From passage ids to candidates. Every retriever ends here, so all candidates have the same features.
import { withoutImageData } from '../../protocol/data-uris.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { HANDOFF_URI } from '../../protocol/uris.ts';
import { groupBy } from '../../system/collections.ts';
import { daysAgo } from '../../system/time.ts';
import type { Actor } from '../accounts/actor.ts';
import { type Corpus, CORPUS_TABLES } from '../db/corpora.ts';
import type { Db, Row } from '../db/tables.ts';
import { extractFeatures, type Features, type Found } from './features/features.ts';
import { rank } from './features/relevance.ts';
import type { TermMatch } from './features/term-matches.ts';
import { scoresOf } from './fitted/models.ts';
import { type CorpusStats, prepareQuery, type Query } from './query/query.ts';
import { wholeRows } from '../memory/whole-rows.ts';

export type StoredPassage = Pick<
  Row<'passages'>,
  'id' | 'memory_id' | 'start' | 'end' | 'length' | 'title_terms' | 'terms' | 'lane' | 'heading'
> &
  Pick<Row<'memories'>, 'uri' | 'scope' | 'kb_id' | 'repo' | 'created_at' | 'use_count' | 'package'> & {
    votes: number | null;
  };

/** A passage that may be shown for a query. */
export interface Candidate {
  passage: StoredPassage;
  memory: Row<'memories'>;
  /** As it was weighted for the passage's corpus. */
  query: Query;
  matches: TermMatch[];
  features: Features;
  /** From 0 to 1, and the order of results. */
  score: number;
}

export type Scored = Omit<Candidate, 'memory' | 'query'>;

/** The passages as candidates, in the order given. */
export async function loadCandidates(actor: Actor, text: string, passageIds: number[]): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const [corpus, passages] of groupBy(await readPassages(actor, passageIds), ({ lane }) => lane)) {
    const query = await prepareQuery(text, await readCorpusStats(actor.db, corpus));
    const pool = rank(query, passages);
    candidates.push(...(await toCandidates(actor.db, query, scorePool(query, corpus, { byWords: pool, pool }))));
  }
  return candidates.sort((a, b) => passageIds.indexOf(a.passage.id) - passageIds.indexOf(b.passage.id));
}

export function scorePool(query: Query, corpus: Corpus, found: Found<StoredPassage>): Scored[] {
  const pool = extractFeatures(query, corpus, found);
  return scoresOf(pool).map((score, index) => {
    const { passage, matches } = found.pool[index]!;
    return { passage, matches, features: pool[index]!, score };
  });
}

export async function toCandidates(db: Db, query: Query, scored: Scored[]): Promise<Candidate[]> {
  if (scored.length === 0) return [];
  const ids = scored.map(({ passage }) => passage.memory_id);
  const rows = (await wholeRows(db, ids)).filter(({ deleted_at }) => deleted_at === null);
  const memories = new Map(rows.map((row) => [row.id, row]));
  return scored.flatMap((each) => {
    const memory = memories.get(each.passage.memory_id);
    return memory ? { ...each, memory, query } : [];
  });
}

export function passageText({ memory, passage }: Candidate): string {
  return withoutImageData(memory.text.slice(passage.start, passage.end));
}

export async function readCorpusStats(db: Db, corpus: Corpus): Promise<CorpusStats> {
  const tables = CORPUS_TABLES[corpus];
  const { passages, length } = await db
    .selectFrom(tables.totals)
    .select(['passages', 'length'])
    .executeTakeFirstOrThrow();
  return {
    passages,
    averageLength: Number(length) / passages || 1,
    async frequencies(terms) {
      const rows =
        terms.length > 0 ? await db.selectFrom(tables.terms).selectAll().where('term', 'in', terms).execute() : [];
      return new Map(rows.map((row) => [row.term, row.passages]));
    },
  };
}

export async function readPassages({ db, user }: Actor, ids: number[]): Promise<StoredPassage[]> {
  if (ids.length === 0) return [];
  return (
    db
      .selectFrom('passages')
      .innerJoin('memories', 'memories.id', 'passages.memory_id')
      .leftJoin('feedback', (join) =>
        join.onRef('feedback.memory_id', '=', 'memories.id').on('feedback.owner_id', '=', user.id),
      )
      .select([
        'passages.id',
        'passages.memory_id',
        'start',
        'end',
        'length',
        'title_terms',
        'terms',
        'lane',
        'heading',
      ])
      .select([
        'uri',
        'memories.scope',
        'memories.kb_id',
        'memories.repo',
        'memories.created_at',
        'use_count',
        'package',
        'votes',
      ])
      .where('passages.id', 'in', ids)
      .where((where) =>
        where.or([where('uri', '!=', HANDOFF_URI), where('updated_at', '>', daysAgo(LIMITS.handoffDays))]),
      )
      // The ranker keeps this order among equals, so the later of two equal matches wins.
      .orderBy('passages.id', 'desc')
      .execute()
  );
}
