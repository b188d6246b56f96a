import { clipBytes, oneLine } from '../../../protocol/text.ts';
import type { PastPassage } from '../../memory/history/passages.ts';
import type { Query } from '../query/query.ts';
import { snippetOf } from '../snippet.ts';

const GAP = ' … ';
const MIN_PIECE_BYTES = 150;

/** The best passages first, on one line. What the user asked says least, so it goes behind the best of the answers. */
export function excerptOf(query: Query, passages: PastPassage[], maxBytes: number): { excerpt: string; turn: number } {
  const lead = passages.find(({ kind }) => kind !== 'asked') ?? passages[0]!;
  const pieces: string[] = [];
  let room = maxBytes;
  for (const { text } of new Set([lead, ...passages])) {
    if (room < MIN_PIECE_BYTES) break;
    pieces.push(snippetOf(query, oneLine(text), room));
    room -= Buffer.byteLength(pieces.at(-1) + GAP);
  }
  return { excerpt: clipBytes(pieces.join(GAP), maxBytes), turn: lead.turn };
}
