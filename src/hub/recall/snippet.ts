import { clipBytes } from '../../protocol/text.ts';
import { analyseText } from '../text/analyser.ts';
import type { Query } from './query/query.ts';

const ELLIPSIS = '…';
const ELLIPSIS_BYTES = Buffer.byteLength(ELLIPSIS);
const SENTENCE_START = /(?<=[\n。！？；]|[.!?;] )(?!\s)/;
const WORD_OR_FEW_CHARACTERS = /[!-~\u00a1-\u052f]{1,32}\s{0,8}|[^!-~]{1,8}/gu;

interface Piece {
  text: string;
  bytes: number;
  terms: string[];
}

/** `text` if it fits in `maxBytes` of UTF-8, else the stretch that best matches the query, marked where it is cut. */
export function snippetOf(query: Query, text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  if (maxBytes < ELLIPSIS_BYTES) return '';
  const room = maxBytes - 2 * ELLIPSIS_BYTES;
  const weights = new Map(
    query.terms.flatMap(({ variants }) => variants.map(({ term, weight }) => [term, weight] as const)),
  );
  const pieces = piecesOf(text, room).map((piece) => ({
    text: piece,
    bytes: Buffer.byteLength(piece),
    terms: analyseText(piece)
      .terms.split(/\s/)
      .filter((term) => weights.has(term)),
  }));
  const start = withLeadIn(pieces, bestStretch(pieces, weights, room), room);
  if (start === 0 || room <= 0) return clipBytes(text, maxBytes);
  const rest = pieces.slice(start).map((piece) => piece.text);
  return ELLIPSIS + clipBytes(rest.join('').trimStart(), maxBytes - ELLIPSIS_BYTES);
}

/** Sentences, except that one too long to show is taken word by word. */
function piecesOf(text: string, room: number): string[] {
  return text
    .split(SENTENCE_START)
    .flatMap((sentence) => (Buffer.byteLength(sentence) <= room ? sentence : sentence.match(WORD_OR_FEW_CHARACTERS)!));
}

/** The first and last matching piece of the earliest stretch that fits and holds the most weight of distinct terms. */
function bestStretch(pieces: Piece[], weights: Map<string, number>, room: number): { first: number; last: number } {
  let best = { first: 0, last: 0, weight: 0 };
  for (const [first, { terms }] of pieces.entries()) {
    if (terms.length === 0) continue;
    const seen = new Set<string>();
    for (let last = first, bytes = 0, weight = 0; last < pieces.length; last++) {
      bytes += pieces[last]!.bytes;
      if (bytes > room && last > first) break;
      for (const term of pieces[last]!.terms) {
        if (!seen.has(term)) weight += weights.get(term)!;
        seen.add(term);
      }
      if (weight > best.weight + 1e-9) best = { first, last, weight };
    }
  }
  return best;
}

/** Spends a third of the spare room on what comes before the match, or more if the text ends soon after it. */
function withLeadIn(pieces: Piece[], { first, last }: { first: number; last: number }, room: number): number {
  const bytesOf = (stretch: Piece[]): number => stretch.reduce((sum, { bytes }) => sum + bytes, 0);
  let spare = Math.max((room - bytesOf(pieces.slice(first, last + 1))) / 3, room - bytesOf(pieces.slice(first)));
  let start = first;
  while (start > 0 && pieces[start - 1]!.bytes <= spare) spare -= pieces[--start]!.bytes;
  return start;
}
