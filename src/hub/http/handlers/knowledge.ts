import { appliesAt } from '../../../protocol/rule-match.ts';
import { listRules } from '../../automation/command-rules.ts';
import { query, synthesize } from '../../knowledge/answers/answers.ts';
import { listConcerns } from '../../knowledge/concerns.ts';
import { getEntity, listRelations } from '../../knowledge/entities.ts';
import { openGaps } from '../../knowledge/gaps.ts';
import { getGraph } from '../../knowledge/graph.ts';
import { listReviews, markReview } from '../../knowledge/review.ts';
import { daily, stats } from '../../knowledge/stats.ts';
import { listTopics } from '../../knowledge/topics.ts';
import { listAgents, summariseRecalls } from '../../knowledge/usage.ts';
import { countMemories } from '../../memory/read.ts';
import { viewFor } from '../../memory/scopes.ts';
import type { HandlerGroup } from '../handler.ts';
import type { Services } from '../services.ts';

export const knowledgeHandlers = ((services: Services) => {
  const { deferred, enricher, meaning, models } = services;

  return {
    query: async (actor, input) => query(actor, input, { models: await models(), deferred, meaning }),
    synthesize: async (actor, input) => synthesize(actor, input, { models: await models(), deferred, meaning }),
    getEntity,
    listRelations,
    getGraph,
    listConcerns,
    listReviews,
    markReview,
    listTopics,
    listGaps: async (actor, input) => ({ items: await openGaps(actor, await viewFor(actor, input), input.limit) }),
    listAgents,
    summariseRecalls,
    stats: async (actor, place) => stats(actor, place, await models(), { enricher, meaning }),
    daily,
    async overview(actor, place) {
      const view = await viewFor(actor, place);
      return {
        memories: await countMemories(actor, { ...view, everyScope: true }),
        memories_here: await countMemories(actor, view),
        rules_here: (await listRules(actor)).items.filter((rule) => appliesAt(rule, view)).length,
      };
    },
  };
}) satisfies HandlerGroup;
