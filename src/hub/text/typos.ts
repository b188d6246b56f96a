import { distance } from 'fastest-levenshtein';
import { commonEnglishStems, isCommon } from './commonness.ts';
import { stemOf } from './tokens.ts';

const MAX_COMMON_NEIGHBOURS = 10;

let stemsByInitial: Map<string, string[]> | undefined;

/** Shorter words are one slip away from too many others. */
export function mayBeTypo(typed: string, term: string): boolean {
  return /^[A-Za-z][a-z]{4,19}$/.test(typed) && !isCommon(term);
}

/**
 * Terms one slip away. A swapped, extra or undoubled letter can be undone in any word;
 * a wrong or missing one has too many repairs to look up, so only common words are tried.
 */
export function corrections(typed: string): string[] {
  const word = typed.toLowerCase();
  const repairs: string[] = [];
  for (let at = 1; at < word.length; at++) {
    const [before, letter, after] = [word.slice(0, at), word.charAt(at), word.slice(at + 1)];
    repairs.push(before + after, before + letter + letter + after, before + after.charAt(0) + letter + after.slice(1));
  }
  return [...new Set([...repairs.map(stemOf), ...commonNeighbours(stemOf(word))])];
}

function commonNeighbours(term: string): string[] {
  stemsByInitial ??= groupByInitial(commonEnglishStems());
  return (stemsByInitial.get(term.charAt(0)) ?? [])
    .filter((stem) => Math.abs(stem.length - term.length) <= 1 && distance(stem, term) === 1)
    .slice(0, MAX_COMMON_NEIGHBOURS);
}

function groupByInitial(stems: Iterable<string>): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const stem of stems) {
    const group = groups.get(stem.charAt(0));
    if (group) group.push(stem);
    else groups.set(stem.charAt(0), [stem]);
  }
  return groups;
}
