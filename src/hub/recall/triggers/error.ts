import { errorLinesOf } from '../../../digest/error-lines.ts';
import type { Trigger } from './trigger.ts';

export const errorTrigger: Trigger = {
  phase: 'error',
  subjectOf(event) {
    const text = event.type === 'post_exec' && (event.error ?? errorLinesOf(event));
    return text ? { text } : undefined;
  },
};
