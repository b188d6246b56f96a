// "Yes, do it" is read with what the agent had just proposed.
import { isFollowUp } from '../../../protocol/follow-ups.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import { sentencesOf } from '../../text/anchors/anchor.ts';
import { isEveryday } from '../../text/commonness.ts';
import { parseTerms } from '../query/terms.ts';

/** With more subjects than this, a prompt stands on its own. */
const MAX_OWN_SUBJECTS = 1;
/** Sentences are taken from the message's end until they name this many subjects. "Shall I go ahead?" names none. */
const ENOUGH_SUBJECTS = 6;
const MAX_SENTENCES = 12;
const MAX_CHARS = 600;

const CHOICE =
  /(?:^|option|approach|number|plan|with|方案|选项|選項|第) ?#?([1-5a-e一二三])(?![a-z\d])|\b(first|second|third)\b/i;
const PLACES = ['1 a 一 first', '2 b 二 second', '3 c 三 third', '4 d', '5 e'].map((names) => names.split(' '));
/** What only agrees names no subject, though it may be a rare word. */
const ASSENTING =
  /\b(?:yes|yep|yeah|yup|okay|ok|sure|please|alright|ahead|proceed|lgtm|sounds|option|shall|want)\b|好的|可以|继续|繼續|方案|同意|确认|执行/gi;

export function withProposal(prompt: string, message: string): string {
  if (!isFollowUp(prompt) || subjectsIn(prompt) > MAX_OWN_SUBJECTS) return prompt;
  const prose = message.slice(-LIMITS.lastMessageChars).replace(/```.*?(?:```|$)/gs, '\n');
  return `${(chosenItem(prompt, prose) ?? endOf(prose)).slice(-MAX_CHARS)}\n${prompt}`.trim();
}

/** For "2" or "option B", that item of the message's last list. */
function chosenItem(prompt: string, message: string): string | undefined {
  const [, mark, ordinal] = CHOICE.exec(prompt) ?? [];
  const names = PLACES.find((each) => each.includes((mark ?? ordinal ?? '').toLowerCase()));
  const item =
    names &&
    new RegExp(`^[\\s#*-]{0,8}(?:option|approach|方案|选项|選項)? ?\\(?(?:${names.join('|')})[.):：、*].*`, 'gim');
  return item ? message.match(item)?.at(-1) : undefined;
}

function endOf(message: string): string {
  const sentences = sentencesOf(message.trim()).slice(-MAX_SENTENCES);
  let end = '';
  while (sentences.length > 0 && subjectsIn(end) < ENOUGH_SUBJECTS) end = `${sentences.pop()}\n${end}`;
  return end.trim();
}

function subjectsIn(text: string): number {
  const terms = parseTerms(text.replace(ASSENTING, ' ')).filter(({ kind }) => kind === 'word' || kind === 'identifier');
  return new Set(terms.map(({ term }) => term).filter((term) => term.length > 1 && !isEveryday(term))).size;
}
