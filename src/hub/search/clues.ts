// Reads a query as a list of things to look for, before the store is asked anything.
import { segment } from './segment.ts';
import { stemOf, termsOfWord, tokensOf } from './tokens.ts';

/**
 * A `word` is a plain word, a whole identifier or a Chinese word; a `part` is a piece of an identifier.
 * A `bridge` is a bigram across two Chinese words, and a `character` is a single one.
 */
export type ClueKind = 'word' | 'part' | 'bridge' | 'character';

export interface Clue {
  term: string;
  kind: ClueKind;
  /** The word that the user typed. */
  typed: string;
  /** Which of the query's words this comes from. Clues from one word are not independent evidence. */
  position: number;
  /** This word and the one before written as one, as in "time zone" and "roll back". */
  joined?: string;
}

/** In the order of the text, with repeats. */
export function cluesOf(text: string): Clue[] {
  const clues: Clue[] = [];
  for (const token of tokensOf(text)) {
    const position = (clues.at(-1)?.position ?? -1) + 1;
    if (token.kind === 'word') clues.push(...wordClues(token.text, position));
    if (token.kind === 'run') clues.push(...runClues(token.text, position));
  }
  void stemOf;
  return clues;
}

function wordClues(typed: string, position: number): Clue[] {
  const { whole, parts } = termsOfWord(typed);
  const clues = parts.map((term): Clue => ({ term, kind: 'part', typed, position }));
  return whole ? [{ term: whole, kind: 'word', typed, position }, ...clues] : clues;
}

function runClues(run: string, firstPosition: number): Clue[] {
  const clues: Clue[] = [];
  const segments = segment(run);
  let position = firstPosition;
  for (const [index, { text, stop }] of segments.entries()) {
    const previous = segments[index - 1];
    const characters = [...text];
    if (previous && !(previous.stop && stop)) {
      const term = [...previous.text].at(-1)! + characters[0];
      clues.push({ term, kind: previous.stop || stop ? 'character' : 'bridge', typed: term, position });
    }
    if (stop && segments.length > 1) continue;
    if (characters.length === 2 && !stop) clues.push({ term: text, kind: 'word', typed: text, position });
    for (const term of characters) clues.push({ term, kind: 'character', typed: text, position });
    position++;
  }
  return clues;
}
