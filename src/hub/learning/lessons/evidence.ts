// Whether a quote is in the session, and says enough to bear a lesson out.
import { uniqBy } from 'es-toolkit';
import type { SessionText } from '../../../protocol/history.ts';
import { holder, wordsIn } from '../../text/claims/alignment.ts';
import { claimsOf } from '../../text/claims/claims.ts';

type Entry = SessionText['entries'][number];

const MIN_BYTES = 12;
/** A quote in another language than its lesson may share only a name with it, so it must say more. */
const MIN_WORDS_IF_ONE_SHARED = 4;

/** Without what a model changes as it copies: spaces, case, Markdown's emphasis, and the forms of punctuation. */
function bare(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s*`"'‘’“”]+/g, '')
    .replace(/[‐–—]/g, '-');
}

/** Where both said it, the user's entry. */
export function findQuote(entries: Entry[], quote: string): Entry | undefined {
  const wanted = bare(quote).replace(/^\.{3}|(?:\.{1,3}|。)$/g, '');
  const found = entries.filter(({ text }) => wanted && bare(text).includes(wanted));
  return found.find(({ kind }) => kind === 'asked') ?? found[0];
}

export function bearsOn(quote: string, lesson: string): boolean {
  const words = uniqBy(wordsIn(claimsOf(quote)), ({ key }) => key);
  const [isHeld, parts] = [holder(wordsIn(claimsOf(lesson))), lesson.toLowerCase().split(/[^a-z\d]+/)];
  // A name may be part of a longer one, as "zh" is of README.zh-TW.md.
  const shared = words.filter((word) => isHeld(word) || parts.includes(word.key)).length;
  const isEnough = shared > 1 || (shared === 1 && words.length >= MIN_WORDS_IF_ONE_SHARED);
  return isEnough && Buffer.byteLength(bare(quote)) >= MIN_BYTES;
}
