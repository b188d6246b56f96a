import { transact } from '../../accounts/actor.ts';
import { addRule, listRules, matchRules, removeRule } from '../../automation/command-rules.ts';
import { addEventRule, listEventRules, removeEventRule } from '../../automation/event-rules.ts';
import { listNodes, listSessions } from '../../automation/nodes.ts';
import { readOutput } from '../../automation/tasks/output.ts';
import { cancelTask, findTask, listTasks, queueTask, toTask } from '../../automation/tasks/queue.ts';
import { listDeliveries } from '../../automation/webhooks.ts';
import { type HandlerGroup, inTransaction } from '../handler.ts';
import type { Services } from '../services.ts';

export const automationHandlers = ((services: Services) => {
  const { notifier, stopping } = services;

  return {
    addRule,
    listRules,
    matchRules,
    removeRule: (actor, { id }) => transact(actor, (tx) => removeRule(tx, id)),
    addEventRule,
    listEventRules: async (actor) => ({ items: await listEventRules(actor), next_cursor: null }),
    removeEventRule: inTransaction(removeEventRule),
    listDeliveries,
    listNodes,
    listSessions,
    queueTask: (actor, input) => queueTask(actor, input, notifier),
    listTasks,
    getTask: async (actor, { id }) => toTask(await findTask(actor, id)),
    readTaskOutput: (actor, input) => readOutput(actor, input, notifier, stopping),
    cancelTask: (actor, { id }) => cancelTask(actor, id, notifier),
  };
}) satisfies HandlerGroup;
