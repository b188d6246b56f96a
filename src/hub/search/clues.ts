// Reads a query as a list of things to look for, before the store is asked anything.
import { type Segment, segment } from './segment.ts';
import { synonymsOf } from './synonyms.ts';
import { termsOfWord, tokensOf } from './tokens.ts';

/**
 * A `word` is a plain word in any language. An `identifier` is a compound such as `user_id`, and a `part` a piece of one.
 * `joined` is two words written as one, so that "time zone" finds "timezone" and "user id" finds `user_id`.
 * A `bridge` is a bigram across two Chinese words, and a `character` is a single one.
 */
export type ClueKind = 'word' | 'identifier' | 'part' | 'joined' | 'bridge' | 'character';

export interface Clue {
  term: string;
  kind: ClueKind;
  /** The word that the user typed. */
  typed: string;
  /** Which of the query's words this comes from. Clues from one word are not independent evidence. */
  position: number;
}

/** In the order of the text, with repeats. */
export function cluesOf(text: string): Clue[] {
  const clues: Clue[] = [];
  let previous = '';
  for (const { kind, text: typed } of tokensOf(text)) {
    const position = (clues.at(-1)?.position ?? -1) + 1;
    if (kind === 'word') clues.push(...joinedClues(previous, typed, position), ...wordClues(typed, position));
    if (kind === 'run') for (const clue of runClues(typed, position)) clues.push(clue);
    previous = typed;
  }
  return clues;
}

function wordClues(typed: string, position: number): Clue[] {
  const { whole, parts } = termsOfWord(typed);
  const clues = parts.map((term): Clue => ({ term, kind: 'part', typed, position }));
  return whole ? [{ term: whole, kind: parts.length > 1 ? 'identifier' : 'word', typed, position }, ...clues] : clues;
}

function joinedClues(first: string, second: string, position: number): Clue[] {
  if (!isContentWord(first) || !isContentWord(second)) return [];
  const { whole } = termsOfWord(`${first}${second}`.toLowerCase());
  return whole ? [{ term: whole, kind: 'joined', typed: `${first} ${second}`, position }] : [];
}

function isContentWord(word: string): boolean {
  return /^[A-Za-z]{2,12}$/.test(word) && termsOfWord(word).whole !== undefined;
}

function runClues(run: string, firstPosition: number): Clue[] {
  const clues: Clue[] = [];
  const segments = segment(run);
  let position = firstPosition;
  for (const [index, { text, stop }] of segments.entries()) {
    const previous = segments[index - 1];
    const characters = [...text];
    if (previous && !(previous.stop && stop)) clues.push(clueAcross(previous, { text, stop }, position));
    if (stop && segments.length > 1) continue;
    if (characters.length === 2 && !stop) clues.push({ term: text, kind: 'word', typed: text, position });
    for (const term of characters) clues.push({ term, kind: 'character', typed: text, position });
    position++;
  }
  return clues;
}

function clueAcross(first: Segment, second: Segment, position: number): Clue {
  const term = [...first.text].at(-1)! + [...second.text][0]!;
  if (first.stop || second.stop) return { term, kind: 'character', typed: term, position };
  // A known word of three characters, such as 数据库, was cut after its second.
  const endsWord = second.text.length === 1 && synonymsOf(term).length > 0;
  if (endsWord) return { term, kind: 'joined', typed: first.text + second.text, position };
  return { term, kind: 'bridge', typed: term, position };
}
