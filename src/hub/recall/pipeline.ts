// From a text to ranked candidates. Recall, search and answers all start here.
import { withoutInjectedText } from '../../protocol/injected.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { withoutPrivateText } from '../../protocol/private-text.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { clipMiddle } from '../../protocol/text.ts';
import { groupBy } from '../../system/collections.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Candidate } from './candidates.ts';
import type { Lookup, Retriever } from './retrievers/retriever.ts';
import { wordRetriever } from './retrievers/words.ts';

/** These run for every query, in a hook too. Slower ones are added on request, with `fuseWith`. */
const DEFAULT_RETRIEVERS: [Retriever, ...Retriever[]] = [wordRetriever];
const FUSION_DAMPING = 10;

/** The part of a text that is searched for. It is masked and shortened, so it may be logged. */
export function queryText(text: string): string {
  const masked = maskSecrets(withoutInjectedText(clipMiddle(withoutPrivateText(text), LIMITS.eventChars)));
  return clipMiddle(masked, LIMITS.promptChars).replaceAll('\0', ' ').toWellFormed();
}

/** Best first. */
export async function retrieve(actor: Actor, lookup: Lookup): Promise<Candidate[]> {
  const [first, ...others] = DEFAULT_RETRIEVERS;
  let found = await first.retrieve(actor, lookup, []);
  for (const retriever of others) found = await fuseWith(retriever, actor, lookup, found);
  return found.slice(0, lookup.limit);
}

/** Adds a retriever's candidates by reciprocal rank fusion: scores of different kinds cannot be added, but ranks can. */
export async function fuseWith(
  retriever: Retriever,
  actor: Actor,
  lookup: Lookup,
  found: Candidate[],
): Promise<Candidate[]> {
  const { weight } = retriever;
  const byRank = (list: Candidate[], weightOf: (candidate: Candidate) => number): Candidate[] =>
    list.map((candidate, place) => ({
      ...candidate,
      score: (weightOf(candidate) * FUSION_DAMPING) / (FUSION_DAMPING + place) / (1 + weight),
    }));
  const all = [
    ...byRank(found, () => 1),
    ...byRank(
      await retriever.retrieve(actor, lookup, found),
      ({ features }) => weight * Math.min(1, features.usageWeight),
    ),
  ];
  const isByMemory = (lookup.perMemory ?? 1) === 1;
  return [...groupBy(all, ({ passage }) => (isByMemory ? passage.memory_id : passage.id)).values()]
    .map((each) => ({ ...each[0]!, score: each.reduce((sum, { score }) => sum + score, 0) }))
    .sort((a, b) => b.score - a.score);
}
