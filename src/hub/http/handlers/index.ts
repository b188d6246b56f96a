// Which function serves each route of the table, and which services it gets.
import type { Handlers } from '../handler.ts';
import type { Services } from '../services.ts';
import { accountsHandlers } from './accounts.ts';
import { automationHandlers } from './automation.ts';
import { hubHandlers } from './hub.ts';
import { knowledgeHandlers } from './knowledge.ts';
import { learningHandlers } from './learning.ts';
import { memoryHandlers } from './memory.ts';
import { recallHandlers } from './recall.ts';
import { syncHandlers } from './sync.ts';

export function createHandlers(services: Services): Handlers {
  return {
    ...hubHandlers(services),
    ...accountsHandlers(services),
    ...memoryHandlers(services),
    ...recallHandlers(services),
    ...learningHandlers(services),
    ...knowledgeHandlers(services),
    ...automationHandlers(services),
    ...syncHandlers(services),
  };
}
