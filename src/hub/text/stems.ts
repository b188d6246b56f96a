import { stem } from 'porter2';
import irregularList from './words/irregular.txt';
import unstemmedList from './words/unstemmed.txt';

const BASE_FORMS = firstOfLine(irregularList);
/** The stemmer would merge these with words that mean something else in software: production with product. */
const UNSTEMMED = firstOfLine(unstemmedList);

/** The term for one lower-case word without punctuation. */
export function stemOf(word: string): string {
  if (!/^[a-z]+$/.test(word)) return word;
  return UNSTEMMED.get(word) ?? stem(BASE_FORMS.get(word) ?? word);
}

function firstOfLine(list: string): Map<string, string> {
  const lines = list.trim().split('\n');
  return new Map(lines.flatMap((line) => line.split(' ').map((word, _, forms) => [word, forms[0]!] as const)));
}
