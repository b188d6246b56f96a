// The vocabulary of software work, in English and Chinese.
import { stemOf } from './tokens.ts';
import relatedList from './words/related.txt';
import synonymList from './words/synonyms.txt';

type Links = Map<string, Set<string>>;

let synonyms: Links | undefined;
let related: Links | undefined;

/** Other terms for the same thing. A word with several meanings is on several lines, and gets the terms of each. */
export function synonymsOf(term: string): string[] {
  synonyms ??= readLinks(synonymList);
  return [...(synonyms.get(term) ?? [])];
}

/** A subject's tools, parts and symptoms, and for each of those its subject. */
export function relatedTermsOf(term: string): string[] {
  related ??= readLinks(relatedList);
  return [...(related.get(term) ?? [])];
}

export function isTechnical(term: string): boolean {
  return synonymsOf(term).length > 0 || relatedTermsOf(term).length > 0;
}

/** Links the words before a line's colon with those after it, or all with all if it has none. */
function readLinks(list: string): Links {
  const links: Links = new Map();
  const link = (from: string, to: string): void => {
    if (from !== to) links.set(from, (links.get(from) ?? new Set<string>()).add(to));
  };
  for (const line of list.trim().split('\n')) {
    const [subjects = [], members = subjects] = line.split(': ').map((side) => side.split(' ').map(indexedForm));
    for (const subject of subjects) {
      for (const member of members) {
        link(subject, member);
        link(member, subject);
      }
    }
  }
  return links;
}

/** The index holds Chinese as bigrams, so a longer word is known by its last two characters. */
function indexedForm(word: string): string {
  return /^\w/.test(word) ? stemOf(word) : word.slice(-2);
}
