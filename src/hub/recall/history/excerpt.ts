import { uniqBy } from 'es-toolkit';
import { clipBytes, oneLine } from '../../../protocol/text.ts';
import type { Db } from '../../db/tables.ts';
import { type PastPassage, sessionOf } from '../../memory/history/passages.ts';
import { passagesIn } from '../../memory/history/rows.ts';
import type { Query } from '../query/query.ts';
import { snippetOf } from '../snippet.ts';

const GAP = ' … ';
const MIN_PIECE_BYTES = 150;
/** Headings' marks, rules, fences, and the line under a table's head. */
const LAYOUT = /^(?:#{1,6} |[-|: ]{3,}$|```\w*$)/gm;

export function asOneLine(text: string): string {
  return oneLine(text.replace(LAYOUT, ''));
}

/** The best passages first, on one line. `passages` are of one session, best first. */
export async function excerptOf(
  db: Db,
  query: Query,
  passages: PastPassage[],
  maxBytes: number,
): Promise<{ excerpt: string; turn: number }> {
  const [best] = passages as [PastPassage];
  // If what matches is the question, what helps is its answer.
  const lead = best.kind === 'asked' ? await answerTo(db, best, passages) : best;
  const pieces: string[] = [];
  let room = maxBytes;
  for (const { text } of uniqBy([lead, ...passages], ({ id }) => id)) {
    if (room < MIN_PIECE_BYTES) break;
    pieces.push(snippetOf(query, asOneLine(text), room));
    room -= Buffer.byteLength(pieces.at(-1) + GAP);
  }
  return { excerpt: clipBytes(pieces.join(GAP), maxBytes), turn: lead.turn };
}

async function answerTo(db: Db, asked: PastPassage, matching: PastPassage[]): Promise<PastPassage> {
  const answers = matching.filter(({ kind }) => kind !== 'asked');
  const ofTurn = passagesIn(db, sessionOf(asked.id)).selectAll().where('turn', '=', asked.turn);
  return (
    answers.find(({ turn }) => turn === asked.turn) ??
    (await ofTurn.where('kind', '=', 'concluded').orderBy('id').limit(1).executeTakeFirst()) ??
    answers[0] ??
    asked
  );
}
