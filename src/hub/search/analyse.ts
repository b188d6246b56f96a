import { termsOfWord, tokensOf } from './tokens.ts';

/** Raise this when the same memory would get other terms, so that existing indexes are rebuilt. */
export const ANALYSER_VERSION: number = 1;

const MAX_PASSAGE_CHARS = 8000;
const CUT_POINTS = ['\n\n', '\n', '。', '. ', ' '];

export interface Passage {
  /** Offsets in the memory's text. */
  start: number;
  end: number;
  /** Terms separated by spaces, with a line break between sentences. Tags count as part of the title. */
  title_terms: string;
  terms: string;
  length: number;
}

export function analyseMemory(memory: { title: string; text: string; tags: string[] }): Passage[] {
  const title = analyseText([memory.title, ...memory.tags].join('\n'));
  const passages: Passage[] = [];
  let start = 0;
  do {
    const end = passageEnd(memory.text, start);
    const { terms, length } = analyseText(memory.text.slice(start, end));
    passages.push({ start, end, title_terms: title.terms, terms, length: title.length + length });
    start = end;
  } while (start < memory.text.length);
  return passages;
}

/** `length` is in words, with two Chinese characters to a word, however many terms stand for each. */
export function analyseText(text: string): { terms: string; length: number } {
  const sentences: string[][] = [[]];
  let length = 0;
  for (const token of tokensOf(text)) {
    const sentence = sentences.at(-1)!;
    if (token.kind === 'word') {
      const { whole, parts } = termsOfWord(token.text);
      if (whole) sentence.push(whole);
      sentence.push(...parts);
      length += parts.length || (whole ? 1 : 0);
    } else if (token.kind === 'run') {
      let previous = '';
      for (const character of token.text) {
        if (previous) sentence.push(previous + character);
        sentence.push((previous = character));
      }
      length += Math.ceil(token.text.length / 2);
    } else if (sentence.length > 0) sentences.push([]);
  }
  const terms = sentences.map((sentence) => sentence.join(' ')).join('\n');
  return { terms: terms.trimEnd(), length };
}

function passageEnd(text: string, start: number): number {
  const limit = start + MAX_PASSAGE_CHARS;
  if (limit >= text.length) return text.length;
  const earliest = start + MAX_PASSAGE_CHARS / 2;
  const secondHalf = text.slice(earliest, limit);
  for (const mark of CUT_POINTS) {
    const at = secondHalf.lastIndexOf(mark);
    if (at >= 0) return earliest + at + mark.length;
  }
  const splitsCharacter = text.codePointAt(limit - 1)! > 0xffff;
  return splitsCharacter ? limit - 1 : limit;
}
