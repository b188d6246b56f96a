// Finds passages that name the query's entities, or share a rare entity with the best candidates so far.
import { groupBy } from '../../../system/collections.ts';
import { extractPendingEntities } from '../../memory/index/entities.ts';
import { keyOf, mentionsIn } from '../../text/entities/mentions.ts';
import { matchesLookup, type Retriever, topCandidates } from './retriever.ts';

const SEED_CANDIDATES = 3;
const MAX_ENTITIES = 100;
const QUERY_ENTITY_WEIGHT = 3;
/** An entity in more passages than this is too common to link them. */
const MAX_PASSAGES_OF_ENTITY = 30;

export const entityRetriever: Retriever = {
  weight: 0.4,
  async retrieve(actor, lookup, found) {
    const { db } = actor;
    await extractPendingEntities(db);
    const seeds = await db
      .selectFrom('mentions')
      .select('key')
      .where('passage_id', 'in', [-1, ...found.slice(0, SEED_CANDIDATES).map(({ passage }) => passage.id)])
      .limit(MAX_ENTITIES)
      .execute();
    const asked = [lookup.text, ...mentionsIn(lookup.text).map(({ name }) => name)].map(keyOf).slice(0, MAX_ENTITIES);
    const mentions = await db
      .selectFrom('mentions')
      .innerJoin('passages', 'passages.id', 'mentions.passage_id')
      .select(['key', 'passage_id', 'memory_id'])
      .where('key', 'in', [...asked, ...seeds.map(({ key }) => key)])
      .where(matchesLookup(lookup))
      .execute();

    const votes = [...groupBy(mentions, ({ key }) => key)].flatMap(([key, passages]) => {
      const weight = asked.includes(key) ? QUERY_ENTITY_WEIGHT : Number(passages.length <= MAX_PASSAGES_OF_ENTITY);
      return weight > 0
        ? passages.map((passage) => ({ ...passage, score: weight / Math.log2(1 + passages.length) }))
        : [];
    });
    const scored = [...groupBy(votes, ({ passage_id }) => passage_id).values()].map((each) => ({
      ...each[0]!,
      score: each.reduce((sum, { score }) => sum + score, 0),
    }));
    return topCandidates(actor, lookup, scored);
  },
};
