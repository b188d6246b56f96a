import { withBlankDataUris } from '../../protocol/data-uris.ts';
import type { StoredFormat } from '../../protocol/memories.ts';
import type { Steps } from '../../protocol/steps.ts';
import { readable } from './documents/blocks.ts';
import { cutEvenly, type Section, sectionsOf } from './documents/sections.ts';
import { termsOfWord, tokensOf } from './tokens.ts';

/** Raise this when the same memory would get other terms or anchors, so that existing indexes are rebuilt. */
export const ANALYSER_VERSION: number = 5;

/** In `title_terms`. No other sentence is empty. */
export const BEFORE_CUES = '\n\n';

const MAX_PASSAGE_CHARS = 8000;
const PATH_SEGMENTS = 5;

export interface Passage extends Section {
  /** Terms separated by spaces, with a line break between sentences. Tags and headings count as part of the title, and cues follow it. */
  title_terms: string;
  terms: string;
  length: number;
}

interface Analysed {
  title: string;
  text: string;
  tags: string[];
  cues?: string[];
  uri?: string;
  document_format?: StoredFormat | null;
}

export function* analyseMemory({
  title,
  text: written,
  tags,
  cues = [],
  uri = '',
  document_format: format,
}: Analysed): Steps<Passage[]> {
  const text = withBlankDataUris(written);
  const named = analyseText([title, ...tags, format ? pathOf(uri) : ''].join('\n'));
  const cued = analyseText(cues.join('\n')).terms;
  const sections = format
    ? yield* sectionsOf(text, format)
    : cutEvenly(text, { start: 0, end: text.length, heading: '' }, MAX_PASSAGE_CHARS);
  const passages: Passage[] = [];
  for (const { start, end, heading } of text === written ? sections : withoutBlanks(text, sections)) {
    if (passages.length > 0) yield;
    const { terms, length } = analyseText(readable(text.slice(start, end), format));
    const title_terms =
      [named.terms, heading && analyseText(heading).terms].filter(Boolean).join('\n') + (cued && BEFORE_CUES + cued);
    passages.push({ start, end, heading, title_terms, terms, length: named.length + length });
  }
  return passages;
}

/** So that no passage begins or ends inside an image's data. A memory keeps at least one. */
function withoutBlanks(text: string, sections: Section[]): Section[] {
  const trimmed = sections.flatMap(({ start, end, heading }) => {
    const part = text.slice(start, end);
    return part.trim() ? { start: end - part.trimStart().length, end: start + part.trimEnd().length, heading } : [];
  });
  return trimmed.length > 0 ? trimmed : sections.slice(0, 1);
}

/** The last folders of a document's path, as words. Every package has a "Changelog", and only its path says whose. */
export function pathOf(uri: string): string {
  const path = uri.replace(/^.*\/node_modules\/|^.*?:\/\/(?:.*?\/(?:home|Users)\/[^/]+\/)?|\.\w+$/g, '');
  return [...new Set(path.replaceAll('%20', ' ').split('/'))].slice(-PATH_SEGMENTS).join(' ');
}

/** `length` is in words, with two Chinese characters to a word, however many terms stand for each. */
export function analyseText(text: string): { terms: string; length: number } {
  const { sentences, length } = termsBySentence(text);
  const terms = sentences.map((sentence) => sentence.join(' ')).join('\n');
  return { terms: terms.trimEnd(), length };
}

function termsBySentence(text: string): { sentences: string[][]; length: number } {
  const sentences: string[][] = [[]];
  let length = 0;
  for (const token of tokensOf(text)) {
    const sentence = sentences.at(-1)!;
    if (token.kind === 'word') {
      const { whole, parts } = termsOfWord(token.text);
      if (whole) sentence.push(whole);
      for (const part of parts) sentence.push(part);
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
  return { sentences, length };
}

export function termSetOf(text: string): Set<string> {
  const terms = new Set<string>();
  for (const sentence of termsBySentence(text).sentences) for (const term of sentence) terms.add(term);
  return terms;
}
