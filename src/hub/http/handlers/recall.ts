import { forgetPastSession } from '../../memory/history/forget.ts';
import { readPastSession, summariseHistory } from '../../memory/history/read.ts';
import { saveSessions } from '../../memory/history/save.ts';
import { previewBoot } from '../../recall/boot.ts';
import { listCorrections } from '../../recall/corrections/read.ts';
import { correctRecall, undoCorrection } from '../../recall/corrections/record.ts';
import { searchHistory } from '../../recall/history/search.ts';
import { clearRecalls, listRecalls } from '../../recall/log.ts';
import { previewRecall } from '../../recall/recall.ts';
import { search } from '../../recall/search.ts';
import { listPlaces } from '../../recall/starts.ts';
import { dispatch } from '../dispatch.ts';
import type { HandlerGroup } from '../handler.ts';
import type { Services } from '../services.ts';
import { writeWrappers } from './writes.ts';

export const recallHandlers = ((services: Services) => {
  const { deferred, enricher, meaning, models, asWriter, jobs } = services;
  const { erasing } = writeWrappers(services);

  async function countPendingEmbeddings(): Promise<number> {
    const pending = await enricher.countPending('embed');
    if (pending > 0) jobs.enrich.runSoon();
    return pending;
  }

  return {
    dispatch: (actor, event) => dispatch(actor, event, services),
    search: (actor, input) => search(actor, input, { models, countPendingEmbeddings, deferred, meaning }),
    previewRecall: (actor, input) => previewRecall(actor, input, meaning),
    previewBoot,
    listPlaces,
    correctRecall: (actor, input) => correctRecall(actor, input, meaning),
    listCorrections,
    undoCorrection,
    listRecalls,
    clearRecalls: erasing('recalls', clearRecalls),

    // History
    async saveHistory(actor, { sessions }) {
      const items = await saveSessions(actor, sessions);
      jobs.embed.runSoon();
      return { items };
    },
    summariseHistory,
    searchHistory: (actor, input) => searchHistory(actor, input, meaning),
    readPastSession,
    forgetPastSession: (actor, input) => forgetPastSession(asWriter(actor), input),
  };
}) satisfies HandlerGroup;
