// Puts a newer note in the place of the one that it updates, whichever of them the query matched.
import { takeWhile, uniqBy } from 'es-toolkit';
import type { Corrected } from '../../protocol/recall.ts';
import type { Actor } from '../accounts/actor.ts';
import { isRepeat, type Linked, standingsOf, type Successor } from '../memory/links/standing.ts';
import type { View } from '../memory/scopes.ts';
import { type Candidate, readPassages, toCandidates } from './candidates.ts';
import { judge, type Judgement } from './gate.ts';
import type { Lookup } from './retrievers/retriever.ts';

/** What stands for one candidate. */
export interface Line {
  /** Newest first. Each has the candidate's match and score. The candidate is the last, if it is not surely replaced. */
  current: Candidate[];
  twins: Linked[];
}

/** For each candidate in order. */
export async function linesOf(
  actor: Actor,
  { view, tags = [] }: Pick<Lookup, 'view' | 'tags'>,
  candidates: Candidate[],
): Promise<Line[]> {
  const standings = await standingsOf(
    actor,
    () => view,
    candidates.map(({ memory }) => memory.id),
  );
  const lines: Line[] = [];
  for (const candidate of candidates) {
    const { successors = [], twins = [] } = standings.get(candidate.memory.id) ?? {};
    let current = [candidate];
    for (const successor of takeWhile(successors, ({ effect }) => effect !== 'marks')) {
      const newer = await inPlaceOf(actor, candidate, successor);
      if (!newer || !tags.every((tag) => hasTagIn(newer, tag))) break;
      current = [newer, ...current.slice(Number(successor.effect === 'hides'))];
    }
    lines.push({ current, twins });
  }
  return lines;
}

async function inPlaceOf(actor: Actor, older: Candidate, { passage_id }: Successor): Promise<Candidate | undefined> {
  const { query, matches, features, score } = older;
  const passages = await readPassages(actor, [passage_id]);
  return (
    await toCandidates(
      actor.db,
      query,
      passages.map((passage) => ({ passage, matches, features, score })),
    )
  )[0];
}

function hasTagIn({ memory }: Candidate, tag: string): boolean {
  return (JSON.parse(memory.tags) as string[]).some((own) => own.toLowerCase() === tag.toLowerCase());
}

/** For a search, which leaves nothing out: each replaced note follows its successors. */
export async function withNewerFirst(actor: Actor, lookup: Lookup, candidates: Candidate[]): Promise<Candidate[]> {
  const lines = await linesOf(actor, lookup, candidates);
  return uniqBy(
    lines.flatMap(({ current }, index) => [...current, candidates[index]!]),
    ({ passage }) => passage.id,
  );
}

export type Judged = Judgement & { candidate: Candidate; twins: Linked[]; corrected?: Corrected };

/** The gate's verdicts, once what passes has given way to its successors, and near-duplicates have freed their places. */
export async function judgeCurrent(
  actor: Actor,
  view: View,
  candidates: Candidate[],
  threshold?: number,
): Promise<Judged[]> {
  const judgeAll = (some: Candidate[]): Judged[] =>
    judge(
      some.map(({ features }) => features),
      threshold,
    ).map((judgement, index) => ({ ...judgement, candidate: some[index]!, twins: [] }));
  const first = judgeAll(candidates);
  const passed = first.filter(({ verdict }) => verdict !== 'weak_match').map(({ candidate }) => candidate);
  const lines = await linesOf(actor, { view }, passed);
  const twinsOf = new Map(passed.map(({ memory }, index) => [memory.id, lines[index]!.twins]));
  const current = uniqBy(
    lines.flatMap((line) => line.current),
    ({ passage }) => passage.id,
  );
  const ids = current.map(({ memory }) => memory.id);
  const placed = judgeAll(current.filter(({ memory }) => !isRepeat(memory.id, ids, (id) => twinsOf.get(id))));

  const others = first.filter(
    ({ candidate }) => !placed.some((each) => each.candidate.passage.id === candidate.passage.id),
  );
  return [
    ...placed.map((each) => ({ ...each, twins: twinsOf.get(each.candidate.memory.id) ?? [] })),
    ...others.map((each): Judged => {
      if (each.verdict === 'weak_match') return each;
      return { ...each, verdict: ids.includes(each.candidate.memory.id) ? 'duplicate' : 'replaced' };
    }),
  ];
}
