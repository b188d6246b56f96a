// Which of a transcript's text may be kept.
import { withoutInjectedText } from '../../protocol/injected.ts';
import { withoutPrivateText } from '../../protocol/private-text.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { clipMiddle, withPlainLineEnds } from '../../protocol/text.ts';

const NARRATION_CHARS = 200;
/** A sentence that announces a step, or only acknowledges one. */
const ANNOUNCEMENT =
  /^(?:(?:now|next|first|then|also|finally|ok(?:ay)?|good|great|perfect|excellent|alright|done|and)\b[\s,.!—-]*)*(?:$|(?:let me|let's|i'll|i will|i need to|i'm going to|now|next)\b|(?:add|check|read|runn|updat|verify|creat|committ|look|start|wait|launch)ing\b)|^(?:(?:好的?|很好|完美)[，。！]?)?(?:$|[现現]在|接下[来來]|接[着著]|[让讓]我|我[来來先]|先|首先|[开開]始)/i;
/** With one of these, an announcement also tells why. */
const REASON =
  /\b(?:because|since|instead|cause[ds]?|issue|problem|bug|fail\w*|so that|but|is|are|was)\b|n't\b|因[为為]|原因|[问問][题題]|[导導]致|但/i;
/** An announced change tells what was changed, if it names that. */
const NAMES_CODE = /`|[a-z][A-Z]|\w_\w|\w\.[a-z]{1,4}\b/;
const ONLY_LOOKS = /\b(?:read|check|look|see|verify|run|find|search)|[看查找读讀跑]/i;
const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])|\n+/;

/** Secrets are masked before the text is clipped, since half of one is no longer recognised. */
export function keptText(text: string, maxChars: number): string {
  const shareable = maskSecrets(withoutInjectedText(withoutPrivateText(text)));
  return clipMiddle(withPlainLineEnds(shareable).trim(), maxChars);
}

export function sentencesOf(text: string): string[] {
  return text.split(SENTENCE_END).filter((sentence) => sentence.trim());
}

/** Such as "Let me read the file." */
export function isNarration(text: string): boolean {
  return text.length <= NARRATION_CHARS && sentencesOf(text).every(isContentless);
}

function isContentless(sentence: string): boolean {
  return (
    ANNOUNCEMENT.test(sentence) && !REASON.test(sentence) && (!NAMES_CODE.test(sentence) || ONLY_LOOKS.test(sentence))
  );
}
