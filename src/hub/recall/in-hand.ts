// In a monorepo, the notes about the package in hand come first, and those about other packages last.
import { analyseText } from '../text/analyser.ts';
import { baseOf } from '../text/paths.ts';
import type { StoredPassage } from './candidates.ts';

/** Enough to decide between notes on one subject, and too little to put an unrelated one first. */
const ODDS = 8;

/** The best first. `inHand` is the package's folder. */
export function preferPackage<Item extends { passage: StoredPassage; score: number }>(
  items: Item[],
  inHand?: string,
): Item[] {
  const affinityOf = inHand ? affinityTo(inHand) : () => 0;
  return items
    .map((item) => {
      const raised = item.score * ODDS ** affinityOf(item.passage);
      return { ...item, score: raised / (raised + 1 - item.score) };
    })
    .sort((a, b) => b.score - a.score);
}

/** 1 for a note that names the package or was saved in it, -1 for one about another, else 0. */
function affinityTo(inHand: string): (passage: StoredPassage) => number {
  const termsOf = (text: string): string => ` ${analyseText(text).terms} `;
  const [name, parent] = [termsOf(baseOf(inHand)), termsOf(inHand.replace(/\/?[^/]*$/, ''))];
  return ({ package: home, title_terms, terms }) => {
    const held = ` ${title_terms} ${terms} `.replaceAll('\n', ' ');
    const has = (wanted: string): boolean => wanted.trim() !== '' && held.includes(wanted);
    if (home) return home === inHand || inHand.startsWith(`${home}/`) ? 1 : has(name) ? 0 : -1;
    return has(name) ? 1 : has(parent) ? -1 : 0;
  };
}
