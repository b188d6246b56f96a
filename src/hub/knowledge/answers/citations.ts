// A model's answer is kept only as far as the sources that it cites support it.
import { countShared } from '../../../system/collections.ts';
import { termSetOf } from '../../text/analyser.ts';
import { isEveryday, isUnspaced } from '../../text/commonness.ts';
import { sentencesOf } from '../../text/documents/blocks.ts';
import { mentionsIn } from '../../text/entities/mentions.ts';

/** Not `items[0]`, nor anything else in backticks. */
const CODE_OR_CITATION = /`[^`]*`|\[(\d{1,3}(?:\s?[,，]\s?\d{1,3})*)\]/g;
const LITERAL = /`([^`]+)`|\d+(?:[.:]\d+)*/g;
const SUPPORTED_SHARE = 0.5;

export interface Checked {
  /** Cites `used` by position, from 1. */
  answer: string;
  /** Indexes of sources, in the order of their first citation. */
  used: number[];
  dropped: number;
}

/** A sentence with no citation falls under the next one in its line. A block of code must be copied from a source. */
export function checkCitations(reply: string, sources: string[], question: string): Checked {
  const used: number[] = [];
  let dropped = 0;
  const renumbered = (sentence: string): string =>
    sentence.replace(CODE_OR_CITATION, (whole, numbers?: string) =>
      numbers
        ? indexesIn(whole)
            .map((index) => `[${used.includes(index) ? used.indexOf(index) + 1 : used.push(index)}]`)
            .join('')
        : whole,
    );
  const checkLine = (line: string): string[] => {
    if (line.trim() === '' || /^#+ \D*$/.test(line)) return [line];
    const [, mark = '', rest = ''] = /^(\s*(?:[-*•]|\d+\.) )?(.*)$/.exec(line)!;
    // "…the port. [1]" belongs to the sentence before it.
    const sentences = sentencesOf(
      rest.replace(/([.!?。！？]) ?((?:\[\d[\d,， ]{0,20}\])+)/g, ' $2$1').replace(/ {2}\[/g, ' ['),
    );
    const kept = sentences.filter((sentence, index) => {
      const cited =
        sentences
          .slice(index)
          .map(indexesIn)
          .find((indexes) => indexes.length > 0) ?? [];
      return (
        cited.length > 0 &&
        cited.every((at) => at in sources) &&
        isSupported(sentence, cited.map((at) => sources[at]).join('\n'), question)
      );
    });
    dropped += sentences.length - kept.length;
    return kept.length > 0 ? [mark + kept.map(renumbered).join(' ')] : [];
  };
  const parts = reply
    .replace(/【(\d{1,3})】/g, '[$1]')
    .split(/^(```.*\n[^]*?\n```)$/m)
    .flatMap((part, index) => {
      if (index % 2 === 0) return part.split(/\r?\n/).flatMap(checkLine);
      const isCopied = part
        .split('\n')
        .slice(1, -1)
        .every((line) => sources.some((source) => source.includes(line.trim())));
      dropped += Number(!isCopied);
      return isCopied ? [part] : [];
    });
  return {
    answer: parts
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .trim(),
    used,
    dropped,
  };
}

function indexesIn(sentence: string): number[] {
  return [...sentence.matchAll(CODE_OR_CITATION)].flatMap(
    ({ 1: numbers }) => numbers?.split(/[,，]/).map((number) => Number(number) - 1) ?? [],
  );
}

/** Its numbers, names and code are all in the source, and so are half of the words that it adds to the question's. */
function isSupported(sentence: string, source: string, question: string): boolean {
  const claim = sentence.replace(CODE_OR_CITATION, (whole, numbers?: string) => (numbers ? '' : whole));
  const numbers = new Set(`${source} ${question}`.match(/\d+(?:[.:]\d+)*|\d+/g));
  for (const { 0: literal, 1: code } of claim.matchAll(LITERAL)) {
    if (code ? !source.includes(code) : !numbers.has(literal)) return false;
  }
  const [held, asked] = [termSetOf(source), termSetOf(question)];
  const names = mentionsIn(claim)
    .filter(({ type, start }) => type !== 'term' && start > 0)
    .flatMap(({ name }) => [...termSetOf(name)]);
  if (names.some((term) => !held.has(term) && !asked.has(term))) return false;
  // The words of a translation cannot be looked up.
  const scripts = new Set([...held].map(isUnspaced));
  const isTranslation = /\p{sc=Han}/u.test(source) && !/\p{sc=Han}/u.test(claim);
  const comparable = [...termSetOf(claim)].filter(
    (term) => scripts.has(isUnspaced(term)) && !asked.has(term) && !isEveryday(term),
  );
  return isTranslation || countShared(new Set(comparable), held) >= SUPPORTED_SHARE * comparable.length;
}
