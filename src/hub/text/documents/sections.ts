// Where a document is cut into passages: at its headings, and between blocks where a section is long.
import type { StoredFormat } from '../../../protocol/memories.ts';
import { clipBytes } from '../../../protocol/text.ts';
import type { Steps } from '../../../protocol/steps.ts';
import { parseBlocks, plainInline } from './markdown.ts';

const USUAL_CHARS = 1500;
/** A block, such as an example, stays whole up to this size. */
const MAX_CHARS = 4000;
const MAX_SECTIONS = 20_000;
const STEP_CHARS = 50_000;
const HEADING_BYTES = 120;
const CUT_POINTS = ['\n\n', '\n', '。', '. ', ' '];
const DECLARATION =
  /^(?:(?:export|default|pub|public|private|static|abstract|async|final) )*(?:function\*?|class|interface|type|enum|struct|trait|impl|def|fn|func(?: \([^)\n]{0,80}\))?|module|const) +([\p{L}_$][\p{L}\p{N}_$]*)/mu;

export interface Section {
  /** Offsets in the text. */
  start: number;
  end: number;
  /** The headings above it, from the outermost; in code, the first thing that it declares. */
  heading: string;
}

/** Where a block begins. One with a `heading` begins a section. */
interface Start {
  at: number;
  heading?: string;
}

/** Together they are the whole text, in order. */
export function* sectionsOf(text: string, format: StoredFormat, stepChars = STEP_CHARS): Steps<Section[]> {
  const starts = format === 'markdown' ? yield* markdownStarts(text, stepChars) : paragraphStarts(text, format);
  const sections: Section[] = [{ start: 0, end: 0, heading: '' }];
  let hasBody = false;
  for (const [index, { at, heading }] of starts.entries()) {
    const current = sections.at(-1)!;
    const end = starts[index + 1]?.at ?? text.length;
    // A heading with nothing under it stays with what follows.
    const isWorthAPassage = hasBody && at - current.start >= text.length / MAX_SECTIONS;
    if (isWorthAPassage && (heading !== undefined || end - current.start > USUAL_CHARS))
      sections.push({ ...current, start: at });
    Object.assign(sections.at(-1)!, { end }, heading !== undefined && { heading });
    hasBody = heading === undefined;
  }
  sections.at(-1)!.end = text.length;
  const cut = sections.flatMap((section) => cutEvenly(text, section, MAX_CHARS));
  if (format !== 'code') return cut;
  return cut.map((section) => ({
    ...section,
    heading: DECLARATION.exec(text.slice(section.start, section.end))?.[1]?.slice(0, 80) ?? '',
  }));
}

/** In pieces of at most `maxChars`, each ended at the best place in its second half. */
export function cutEvenly(text: string, { start, end, heading }: Section, maxChars: number): Section[] {
  const pieces: Section[] = [];
  do {
    pieces.push({
      start,
      end: start + maxChars >= end ? end : cutPoint(text, start + maxChars / 2, start + maxChars),
      heading,
    });
    start = pieces.at(-1)!.end;
  } while (start < end);
  return pieces;
}

function cutPoint(text: string, earliest: number, limit: number): number {
  const stretch = text.slice(earliest, limit);
  for (const mark of CUT_POINTS) {
    const at = stretch.lastIndexOf(mark);
    if (at >= 0) return earliest + at + mark.length;
  }
  const splitsCharacter = text.codePointAt(limit - 1)! > 0xffff;
  return splitsCharacter ? limit - 1 : limit;
}

function* markdownStarts(text: string, stepChars: number): Steps<Start[]> {
  const [starts, above]: [Start[], string[]] = [[], []];
  for (let from = 0, size = stepChars; from < text.length;) {
    const blocks = blocksIn(text.slice(from, from + size));
    const isLast = from + size >= text.length;
    // Where a block ends may depend on what was cut off, so the last two are read again.
    const sure = isLast ? blocks : blocks.slice(0, -2);
    for (const { at, rank, title } of sure) {
      if (rank) Object.assign(above, { length: rank - 1 }).push(title);
      starts.push({ at: from + at, ...(rank > 0 && { heading: above.filter(Boolean).join(' > ') }) });
    }
    if (isLast) break;
    [from, size] = sure.length > 0 ? [from + blocks[sure.length]!.at, stepChars] : [from, 2 * size];
    yield;
  }
  return starts;
}

/** The outermost blocks, with a list as its items. Only a heading has a rank above 0. */
function blocksIn(text: string): { at: number; rank: number; title: string }[] {
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const tokens = parseBlocks(text);
  return tokens.flatMap(({ type, tag, level, map }, index) => {
    const isBlock = level === 0 || (level === 1 && type === 'list_item_open');
    if (!map || !isBlock || type.endsWith('list_open')) return [];
    const at = lineStarts[map[0]]!;
    if (type !== 'heading_open') return { at, rank: 0, title: '' };
    const title = clipBytes(plainInline(tokens[index + 1]!.content).replaceAll('`', ''), HEADING_BYTES);
    return { at, rank: Number(tag[1]), title };
  });
}

/** Code is cut only before a line that is not indented, so that a function stays whole. */
function paragraphStarts(text: string, format: StoredFormat): Start[] {
  const gaps = text.matchAll(format === 'code' ? /\n\n(?=[^\s})\]])/g : /\n\n(?!\n)/g);
  return [{ at: 0 }, ...[...gaps].map(({ index }) => ({ at: index + 2 }))];
}
