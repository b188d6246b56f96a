// What the user typed, in a message that Claude Code records as theirs.
import { typedPartOf } from '../../../protocol/typed-prompt.ts';

const OWN_MESSAGE = /^(?:Tool loaded\.$|<(?:bash-(?:input|stdout|stderr)|user-prompt-submit-hook)>)/;
const EDITOR_NOTE = /^(?:<(ide_\w+)>[^]*?<\/\1>\s*)+/;
/** How a session starts when the user accepts a plan and clears the context. */
const ACCEPTED_PLAN = 'Implement the following plan:';
const PLAN_FOOTER = '\nIf you need specific details from before exiting plan mode';

/** None if the message is the host's own. */
export function promptEventsOf(message: string): { kind: 'prompt' | 'plan'; text: string }[] {
  const text = typedPartOf(message.replace(EDITOR_NOTE, ''))?.trim();
  if (!text || OWN_MESSAGE.test(text)) return [];
  if (text.startsWith(ACCEPTED_PLAN))
    return [
      { kind: 'prompt', text: '' },
      { kind: 'plan', text: text.slice(ACCEPTED_PLAN.length).split(PLAN_FOOTER)[0]! },
    ];
  const name = text.startsWith('<command-') && inTag(text, 'command-name');
  return [{ kind: 'prompt', text: name ? `${name.replace(/^\/?/, '/')} ${inTag(text, 'command-args')}`.trim() : text }];
}

function inTag(text: string, tag: string): string {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start < 0 || end < start ? '' : text.slice(start + tag.length + 2, end).trim();
}
