// A program's output as a terminal would show it: coloured runs of text, with no control codes left.
import Anser from 'anser';

export type Run = Pick<Anser.AnserJsonEntry, 'content' | 'fg' | 'bg' | 'decorations'>;

/* oxlint-disable no-control-regex */
/** Titles and links; CSI codes but colours, across which anser would drop the colour; and the short codes. */
const NOT_COLOUR = /\x1b(?:\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\[(?![\d;]*m)[0-?]*[ -/]*[@-~]?|(?!\[)[ -/]*[0-~]?)/g;
const CONTROLS = /[\0-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f]/g;
const COLOURS = /\x1b\[[\d;]*m/g;
/* oxlint-enable no-control-regex */

/** A progress bar draws over itself, and only its last state stays. */
function lastStateOf(line: string): string {
  if (!line.includes('\r')) return line;
  const states = line.split('\r');
  const last = states.findLastIndex((state) => state.replace(COLOURS, ''));
  return states.map((state, index) => (index === last ? state : (state.match(COLOURS) ?? []).join(''))).join('');
}

export function runsOf(output: string): Run[] {
  const text = output.replace(NOT_COLOUR, '').replace(CONTROLS, '').split('\n').map(lastStateOf).join('\n');
  return Anser.ansiToJson(text, { remove_empty: true });
}
