import { diffWords } from 'diff';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';

const PATIENCE_MS = 300;

/** A word diff: the newer text, with deletions and insertions marked. */
export function Diff({ from, to }: { from: string; to: string }): VNode {
  const changes = useMemo(() => diffWords(from, to, { timeout: PATIENCE_MS }), [from, to]);
  return (
    <div class="text">
      {changes?.map(({ value, added, removed }, index) =>
        added ? <ins key={index}>{value}</ins> : removed ? <del key={index}>{value}</del> : value,
      ) ?? to}
    </div>
  );
}
