// Hosts also send their own messages through the prompt hook. Nobody asked anything there, so nothing is recalled.
import { typedPartOf } from '../../../protocol/typed-prompt.ts';
import { withProposal } from './follow-up.ts';
import type { Trigger } from './trigger.ts';

export const promptTrigger: Trigger = {
  phase: 'prompt',
  subjectOf({ type, prompt = '', last_message }) {
    const typed = type === 'prompt' || (type === 'subagent_start' && prompt) ? typedPartOf(prompt) : undefined;
    if (typed === undefined) return undefined;
    return {
      text: last_message ? withProposal(typed, last_message) : typed,
      typed: type === 'prompt' ? typed : undefined,
    };
  },
};
