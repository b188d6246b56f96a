// Hosts also send their own messages through the prompt hook. Nobody asked anything there, so nothing is recalled.
import { withProposal } from './follow-up.ts';
import type { Trigger } from './trigger.ts';

/** Each begins a message that is the host's from start to end. */
const HOST_MESSAGE = new RegExp(
  [
    /<(?:task-notification|(?:agent|cross-session|teammate)-message|subagent_notification|turn_aborted)[\s>]/,
    /Another Claude session sent a message:/,
    /\[Request interrupted by user[^\]]{0,40}\]\s*$/,
    /This session is being continued from a previous conversation/,
  ]
    .map(({ source }) => `^${source}`)
    .join('|'),
);
/** A block that a host puts before the user's own words. */
const PREAMBLE = /^<(system[-_](?:reminder|instruction)|local-command-\w+|environment_context)>/;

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

/** Undefined if the user typed none of it. */
export function typedPartOf(prompt: string): string | undefined {
  let rest = prompt.trimStart();
  let hadPreamble = false;
  for (let tag = PREAMBLE.exec(rest); tag; tag = PREAMBLE.exec(rest)) {
    const close = `</${tag[1]}>`;
    const end = rest.indexOf(close);
    if (end < 0) break;
    [rest, hadPreamble] = [rest.slice(end + close.length).trimStart(), true];
  }
  if (HOST_MESSAGE.test(rest)) return undefined;
  return hadPreamble ? rest || undefined : prompt;
}
