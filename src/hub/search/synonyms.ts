import { stemOf } from './stems.ts';
import synonymList from './words/synonyms.txt';

let groups: Map<string, string[]> | undefined;

/** Other terms for the same thing in software work, in English and Chinese. */
export function synonymsOf(term: string): string[] {
  groups ??= readGroups();
  return groups.get(term)?.filter((other) => other !== term) ?? [];
}

function readGroups(): Map<string, string[]> {
  const byTerm = new Map<string, string[]>();
  for (const line of synonymList.trim().split('\n')) {
    const terms = [...new Set(line.split(' ').map(indexedForm))];
    for (const term of terms) byTerm.set(term, terms);
  }
  return byTerm;
}

/** The index holds Chinese as bigrams, so a longer word is known by its last two characters. */
function indexedForm(word: string): string {
  return /^\w/.test(word) ? stemOf(word) : word.slice(-2);
}
