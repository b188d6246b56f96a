// What is known about a word before the store has seen it.
import { stemOf } from './tokens.ts';
import chineseLevels from './words/common-chinese.txt';
import englishLevels from './words/common-english.txt';
import everydayList from './words/everyday.txt';
import productList from './words/products.txt';
import vagueList from './words/vague.txt';

const COMMONEST_RARITY = 0.3;

/** A list's lines go from the commonest words to the rarest. It is parsed when first needed. */
function rarities(levels: string): () => Map<string, number> {
  let parsed: Map<string, number> | undefined;
  return () => {
    if (parsed) return parsed;
    parsed = new Map();
    const lines = levels.trim().split('\n');
    for (const [level, line] of lines.entries()) {
      const rarity = COMMONEST_RARITY + ((1 - COMMONEST_RARITY) * level) / lines.length;
      for (const term of line.split(' ')) parsed.set(term, rarity);
    }
    return parsed;
  };
}

const english = rarities(englishLevels);
const chinese = rarities(chineseLevels);
let everyday: Set<string> | undefined;
let vague: Set<string> | undefined;
let products: Set<string> | undefined;

/** From 0.3 for the commonest words to 1 for a word that no list holds. */
export function priorRarity(term: string): number {
  return (isUnspaced(term) ? chinese() : english()).get(term) ?? 1;
}

/** Chinese, Japanese and Korean come after the alphabets in Unicode. */
export function isUnspaced(term: string): boolean {
  return term >= '\u2e80';
}

export function isCommon(term: string): boolean {
  return priorRarity(term) < 1 || isEveryday(term);
}

/** Words that people say to a coding agent whatever the subject: "fix", "file", "thanks". */
export function isEveryday(term: string): boolean {
  return (everyday ??= stemsOf(everydayList)).has(term);
}

/** Words that turn up in any project, and so say little about the subject: "half", "config", "page". */
export function isVague(term: string): boolean {
  return (vague ??= stemsOf(vagueList)).has(term);
}

/** Names so well known that the word lists take them for ordinary words. */
export function isProduct(word: string): boolean {
  return (products ??= new Set(productList.trim().split(/\s+/))).has(word.toLowerCase());
}

function stemsOf(list: string): Set<string> {
  return new Set(list.trim().split(/\s+/).map(stemOf));
}

export function commonEnglishStems(): Iterable<string> {
  return english().keys();
}
