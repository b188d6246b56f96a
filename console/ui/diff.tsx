import { diffLines, diffWordsWithSpace } from 'diff';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { withPlainLineEnds } from '../../src/protocol/text.ts';

const PATIENCE = { timeout: 150 };
const CONTEXT_CHARS = 200;

export interface Piece {
  value: string;
  added?: boolean;
  removed?: boolean;
}

/** By words; by lines if that takes too long; and at worst, all of one text for all of the other. */
export function usePieces(from: string, to: string): Piece[] {
  return useMemo(() => {
    const [before, after] = [withPlainLineEnds(from), withPlainLineEnds(to)];
    return inPhrases(
      diffWordsWithSpace(before, after, PATIENCE) ??
        diffLines(before, after, PATIENCE) ?? [
          { value: before, removed: true },
          { value: after, added: true },
        ],
    );
  }, [from, to]);
}

/** Changes with only a space between them become one, so that the old and the new phrase can each be read. */
function inPhrases(pieces: Piece[]): Piece[] {
  const phrases: Piece[] = [];
  let [before, after] = ['', ''];
  for (const [index, piece] of [...pieces, { value: '' }].entries()) {
    const { value, added, removed }: Piece = piece;
    if (added || removed || (value === ' ' && before + after && index < pieces.length - 1)) {
      if (!added) before += value;
      if (!removed) after += value;
    } else {
      phrases.push({ value: before, removed: true }, { value: after, added: true }, piece);
      [before, after] = ['', ''];
    }
  }
  return phrases.filter(({ value }) => value);
}

function shortened(text: string): string {
  if (text.length < 3 * CONTEXT_CHARS) return text;
  return `${text.slice(0, CONTEXT_CHARS)}\n⋯\n${text.slice(-CONTEXT_CHARS)}`.toWellFormed();
}

/** The newer text, with deletions and insertions marked. `brief` leaves out the middle of what did not change. */
export function Diff({ from, to, brief }: { from: string; to: string; brief?: boolean }): VNode {
  return (
    <div class="text">
      {usePieces(from, to).map(({ value, added, removed }, index) => {
        if (added) return <ins key={index}>{value}</ins>;
        if (removed) return <del key={index}>{value}</del>;
        return brief ? shortened(value) : value;
      })}
    </div>
  );
}
