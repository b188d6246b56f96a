import { accounts } from './accounts.ts';
import { agents } from './agents.ts';
import { common } from './common.ts';
import { memories } from './memories.ts';
import { recall } from './recall.ts';

export const CHINESE = { ...common, ...accounts, ...agents, ...memories, ...recall };
