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
    return (
      diffWordsWithSpace(before, after, PATIENCE) ??
      diffLines(before, after, PATIENCE) ?? [
        { value: before, removed: true },
        { value: after, added: true },
      ]
    );
  }, [from, to]);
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
