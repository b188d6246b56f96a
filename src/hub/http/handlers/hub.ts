import { OWNER_KEY } from '../../../protocol/accounts.ts';
import { MemhubError } from '../../../protocol/errors.ts';
import { VERSION } from '../../../protocol/version.ts';
import { backUpStore, checkStore } from '../../db/maintenance.ts';
import { describeLlmProxy } from '../../llm-proxy/upstreams.ts';
import { listLlmCalls } from '../../llm-proxy/usage.ts';
import { tidyStore } from '../../memory/hygiene.ts';
import { repairEdges } from '../../memory/index/repair.ts';
import type { HandlerGroup } from '../handler.ts';
import type { Services } from '../services.ts';
import { writeWrappers } from './writes.ts';

/** Listed by `GET /api/health`. Clients read it: see `client/hub-version.ts`. Those of 0.2.0 check each name before they use its feature. */
// prettier-ignore
const CAPABILITIES = [
  'memories', 'search', 'hooks', 'rules', 'audit', 'keys', 'runtime-gateway', 'installer',
  'documents', 'answers', 'entities', 'review', 'skills', 'observations',
  'llm-gateway', 'tasks', 'event-rules', 'connections',
  'users', 'browser-login', 'device-login', 'console', 'sync', 'approvals', 'cues', 'moves', 'history', 'changes',
];

export const hubHandlers = ((services: Services) => {
  const { database, enricher, linker, meaning } = services;
  const { writing } = writeWrappers(services);

  return {
    health: async () => ({
      ok: true,
      name: 'memhub',
      version: VERSION,
      capabilities: CAPABILITIES,
      store_id: services.storeId,
    }),
    hubAddress: async (_, __, { baseUrl, hasPublicUrl, isLocal }) => ({
      url: baseUrl(),
      is_public: hasPublicUrl,
      is_local: isLocal,
    }),
    async stopHub({ key }) {
      if (key.id !== OWNER_KEY.id)
        throw new MemhubError('forbidden', 'A hub is stopped from its own machine.', 'Run `memhub hub stop` there.');
      services.requestStop();
      return { ok: true };
    },
    checkStore: () => checkStore(database),
    backUpStore: () => backUpStore(database),

    // Upkeep
    localModelUse: () => meaning.status(),
    async backfill() {
      await linker.finish();
      const [local, others] = [await meaning.backfill(), await enricher.backfill()];
      if (!local) return others;
      const [embedded, remaining] = [others.embedded + local.embedded, others.remaining + local.remaining];
      return { ...others, embedded, remaining, has_model: true, problem: others.problem ?? local.problem };
    },
    tidyStore: writing((writer, input) => linker.finish().then(() => tidyStore(writer, input))),
    repairEdges: writing(repairEdges),

    // The LLM proxy
    llmGateway: async () => describeLlmProxy(await services.settings()),
    listLlmCalls,
  };
}) satisfies HandlerGroup;
