// A text's words as hashes in no order: enough to tell how alike two texts are, with neither of them kept.
import { fingerprint } from '../../system/hash.ts';
import { termSetOf } from './analyser.ts';
import { isEveryday, isUnspaced, priorRarity } from './commonness.ts';

const MAX_TERMS = 100;
const PRINT_CHARS = 8;
const ENTRY_CHARS = PRINT_CHARS + ':9 '.length;
const EVERYDAY_WEIGHT = 0.6;
/** A Chinese word gives two characters and two pairs, so each of those counts for less. */
const UNSPACED_WEIGHT = 0.5;

/** Each term's hash and its weight from 1 to 9, as in `03fa9c1e:9 b27d0e44:5`. */
export type WordPrints = string;

/** `salt` keeps one user's prints from being compared with another's. */
export function printOf(term: string, salt: string): string {
  return fingerprint(`${salt} ${term}`).slice(0, PRINT_CHARS);
}

export function wordPrintsOf(text: string, salt: string): WordPrints {
  const weighted = [...termSetOf(text)].map((term) => ({ term, weight: weightOf(term) }));
  const kept = weighted.sort((a, b) => b.weight - a.weight).slice(0, MAX_TERMS);
  return kept
    .map(({ term, weight }) => `${printOf(term, salt)}:${weight}`)
    .sort()
    .join(' ');
}

/** By the root of its rarity, or one rare word in common would make any two short texts alike. */
function weightOf(term: string): number {
  const kind = (isEveryday(term) ? EVERYDAY_WEIGHT : 1) * (isUnspaced(term) ? UNSPACED_WEIGHT : 1);
  return Math.round(9 * kind * Math.sqrt(priorRarity(term)));
}

export function printsIn(words: WordPrints): string[] {
  return words.match(/\w+(?=:)/g) ?? [];
}

/** The cosine, from 0 to 1. A prompt is compared with hundreds, so those are read in place. */
export function likenessTo(words: WordPrints): (other: WordPrints) => number {
  const entries = words.split(' ').map((entry) => entry.split(':'));
  const weights = new Map(entries.map(([print, weight = 0]) => [print, Number(weight)]));
  const length = Math.hypot(...weights.values());
  return (other) => {
    let [product, squares] = [0, 0];
    for (let at = 0; at < other.length; at += ENTRY_CHARS) {
      const weight = Number(other[at + PRINT_CHARS + 1]);
      product += weight * (weights.get(other.slice(at, at + PRINT_CHARS)) ?? 0);
      squares += weight * weight;
    }
    return product && product / (length * Math.sqrt(squares));
  };
}
