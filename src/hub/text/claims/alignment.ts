// Which words of one text the other has too, in any form or language.
import { isUnspaced } from '../commonness.ts';
import { synonymsOf } from '../synonyms.ts';
import { ALTERNATIVES, CIRCUMSTANCES, type Claim, type Word } from './claims.ts';

/** A test of whether the words have this one. */
export function holder(words: Word[]): (word: Word) => boolean {
  const keys = new Set(words.map(({ key }) => key));
  const terms = new Set([...keys].map(termOf));
  // Chinese may be cut into other words there.
  const unspaced = [...keys].filter(isUnspaced).join('');
  return ({ key, kind }) =>
    keys.has(key) ||
    (isUnspaced(key) && unspaced.includes(key)) ||
    (kind !== 'number' && synonymsOf(termOf(key)).some((other) => terms.has(other) && !areRivals(key, other)));
}

/** The index and the synonyms know a longer Chinese word by its last two characters. */
export function termOf(key: string): string {
  return isUnspaced(key) ? key.slice(-2) : key;
}

function areRivals(one: string, other: string): boolean {
  return ALTERNATIVES.shareLine(one, other) || CIRCUMSTANCES.shareLine(one, other);
}

export function wordsIn(claims: Claim[]): Word[] {
  return claims.flatMap(({ words }) => words);
}

export function lacking(words: Word[], others: Word[]): Word[] {
  const isHeld = holder(others);
  return words.filter((word) => !isHeld(word));
}

/** Whether a word makes its claim one about something narrower, as "hotfix" does in "hotfix deploys" and "for hotfixes". */
export function narrows(word: Word, { words }: Claim, isShared: (word: Word) => boolean): boolean {
  const place = words.indexOf(word);
  const [previous, next] = [words[place - 1], words[place + 1]];
  return Boolean(
    word.kind !== 'plain' ||
    word.role === 'for' ||
    (next?.isJoined && isShared(next)) ||
    (word.isJoined && !word.role && previous && isShared(previous)),
  );
}

/** Whether the two put different words before the same one, as in "search service" and "checkout service". */
export function qualifyDifferently(one: Word[], other: Word[]): boolean {
  const qualified = (words: Word[], others: Word[]): Word[] => {
    const own = lacking(words, others).filter((word) => !word.isRejected && (!word.role || word.role === 'for'));
    return words.filter((word, place) => word.isJoined && own.includes(words[place - 1]!));
  };
  return qualified(one, other).some(holder(qualified(other, one)));
}
