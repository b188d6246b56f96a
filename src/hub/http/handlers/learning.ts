import { listConnections, saveConnection } from '../../learning/connections.ts';
import { giveFeedback } from '../../learning/feedback.ts';
import { finishJob, promptFor } from '../../learning/lessons/jobs.ts';
import { planLearning } from '../../learning/lessons/plan.ts';
import { clearObservations, listObservations } from '../../learning/observations/capture.ts';
import { getObservationConfig, setObservationConfig } from '../../learning/observations/config.ts';
import { consolidate, schedulerStatus } from '../../learning/observations/scheduler.ts';
import { decideProposal, getProposal, listProposals } from '../../learning/proposals/decide.ts';
import { undo } from '../../learning/undo.ts';
import { type HandlerGroup, inTransaction } from '../handler.ts';
import type { Services } from '../services.ts';
import { writeWrappers } from './writes.ts';

export const learningHandlers = ((services: Services) => {
  const { meaning, models, asWriter } = services;
  const { writing, erasing } = writeWrappers(services);

  return {
    giveFeedback,
    getObservationConfig,
    setObservationConfig: inTransaction(setObservationConfig),
    listObservations,
    clearObservations: erasing('observations', clearObservations),
    schedulerStatus,
    consolidate: (actor) => consolidate(asWriter(actor), 'all'),
    planLearning: async (actor, input) => planLearning(actor, input, (await models()).chat),
    getLearningPrompt: async (actor, { job }) => ({ prompt: await promptFor(actor, job, meaning) }),
    finishLearningJob: writing(async (writer, input) => finishJob(writer, input, { ...(await models()), meaning })),
    listProposals,
    getProposal,
    decideProposal: writing(decideProposal),
    undo: inTransaction(undo),
    listConnections,
    saveConnection: inTransaction(saveConnection),
  };
}) satisfies HandlerGroup;
