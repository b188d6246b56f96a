import type { Trigger } from './trigger.ts';

export const promptTrigger: Trigger = {
  phase: 'prompt',
  textOf: (event) => (event.type === 'prompt' ? (event.prompt ?? '') : undefined),
};
