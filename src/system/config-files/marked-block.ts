// A block of memhub's between two marker lines, in a text that belongs to the user.
import { appendParagraph, cutParagraph, lineEndingOf, splice, SyntaxFault } from './splice.ts';

export interface Markers {
  begin: string;
  end: string;
  /** The block's line ending, where it must not follow the text's. */
  eol?: string;
}

export const MARKDOWN: Markers = { begin: '<!-- memhub:begin -->', end: '<!-- memhub:end -->' };
/** To a shell a carriage return is part of a word, and one after `esac` ends the whole profile with an error. */
export const SHELL: Markers = { begin: '# memhub:begin', end: '# memhub:end', eol: '\n' };

function findBlock(text: string, markers: Markers): [start: number, end: number] | undefined {
  const offsetsOf = (marker: string): number[] =>
    [...text.matchAll(new RegExp(`^${marker}[ \\t]*$`, 'gm'))].map((match) => match.index);
  const [begins, ends] = [offsetsOf(markers.begin), offsetsOf(markers.end)];
  const [start, end] = [begins[0], ends[0]];
  if (start === undefined && end === undefined) return undefined;
  if (start === undefined || end === undefined || end < start || begins.length + ends.length > 2) {
    throw new SyntaxFault(
      text,
      begins[1] ?? start ?? end ?? 0,
      `expected one "${markers.begin}" and then one "${markers.end}"`,
    );
  }
  return [start, end + markers.end.length];
}

export function setBlock(text: string, markers: Markers, content: string): string {
  const lines = [markers.begin, ...content.trim().split('\n'), markers.end];
  const block = findBlock(text, markers);
  const eol = markers.eol ?? lineEndingOf(text);
  return block ? splice(text, ...block, lines.join(eol)) : appendParagraph(text, lines, eol);
}

export function removeBlock(text: string, markers: Markers): string {
  const block = findBlock(text, markers);
  return block ? cutParagraph(text, ...block) : text;
}
