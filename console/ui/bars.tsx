// Stacked bars of a prompt's three outcomes: a memory was opened, only recalled, or nothing was recalled.
import type { VNode } from 'preact';
import type { RecallCounts } from '../../src/protocol/console-routes.ts';
import { type Phrase, t } from '../language.ts';

export interface Bar extends RecallCounts {
  label: string;
}

const PARTS: [look: string, name: Phrase, size: (counts: RecallCounts) => number][] = [
  ['used', 'A memory was opened', ({ used }) => used],
  ['shown', 'Recalled, not opened', ({ recalled, used }) => recalled - used],
  ['silent', 'Nothing recalled', ({ prompts, recalled }) => prompts - recalled],
];
const MOST_LABELS = 7;

function describe({ label, prompts, recalled, used }: Bar): string {
  return t('{label}: prompts {prompts}, recalled a memory {recalled}, opened one {used}', {
    label,
    prompts,
    recalled,
    used,
  });
}

function Stack({ bar, most }: { bar: Bar; most: number }): VNode {
  return (
    <div class="stack" role="img" aria-label={describe(bar)} title={describe(bar)}>
      {PARTS.map(([look, , size]) => (
        <i key={look} class={look} style={{ flexBasis: `${(100 * size(bar)) / most}%` }} />
      ))}
    </div>
  );
}

const mostOf = (bars: Bar[]): number => Math.max(1, ...bars.map(({ prompts }) => prompts));

export function Legend(): VNode {
  return (
    <p class="legend">
      {PARTS.map(([look, name]) => (
        <span key={look}>
          <i class={look} /> {t(name)}
        </span>
      ))}
    </p>
  );
}

export function Columns({ bars }: { bars: Bar[] }): VNode {
  const [most, step] = [mostOf(bars), Math.ceil(bars.length / MOST_LABELS)];
  return (
    <div class="columns" data-most={most}>
      {bars.map((bar, index) => (
        <div key={bar.label}>
          <Stack bar={bar} most={most} />
          <small aria-hidden="true">{(bars.length - 1 - index) % step === 0 && bar.label}</small>
        </div>
      ))}
    </div>
  );
}

export function Rows({ bars }: { bars: Bar[] }): VNode {
  return (
    <div class="rows">
      {bars.map((bar) => (
        <div key={bar.label}>
          <span>{bar.label}</span>
          <Stack bar={bar} most={mostOf(bars)} />
          <small>{bar.prompts}</small>
        </div>
      ))}
    </div>
  );
}
