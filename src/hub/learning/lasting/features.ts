// What the classifier reads of a prompt.
import { clipMiddle } from '../../../protocol/text.ts';
import { inSimplified } from './simplified.ts';
import { WORDINGS } from './wording.ts';

/** People ask before or after what they paste. */
const READ_CHARS = 600;
const QUESTION =
  /[?？]\W*$|^(?:why|what|how|is|are|does|did|should (?:i|we)|do (?:i|we|you))\b|[吗呢]|什么|怎么|是否|是不是|如何/;
const QUOTES_AND_PATHS = /^>.*|"[^"\n]{20,}"|(?<![!-~])[!-~]*[/\\@][!-~]*/gm;
/** In words. */
const CHARACTER_LENGTH = 0.6;
const TERM = /[a-z]+|[\u4e00-\u9fff]/g;

export interface Features {
  /** Each kind of wording, again if it is outside a question, and the prompt's shape. */
  wordings: Record<string, number>;
  /** Words, Chinese characters, and pairs of either. */
  terms: Set<string>;
  /** What each term counts for: less in a long prompt. */
  termValue: number;
}

/** The prompt's two ends, without code, in simplified characters. */
export function saidIn(prompt: string): string {
  return inSimplified(clipMiddle(prompt, READ_CHARS).replace(/```.*?```|`[^`\n]*`/gs, ' '));
}

export function featuresOf(said: string): Features {
  const prose = said.toLowerCase().replace(QUOTES_AND_PATHS, ' ').replace(/['’*]/g, '');
  const sentences = prose
    .split(/(?<=[.!?])\s+|(?<=[。！？])|\n/)
    .map((each) => each.trim())
    .filter(Boolean);
  const [wordings, terms]: [Record<string, number>, Set<string>] = [{}, new Set()];
  let [length, stated] = [0, 0];
  for (const sentence of sentences) {
    const isQuestion = QUESTION.test(sentence);
    for (const [name, pattern] of WORDINGS) {
      if (!pattern.test(sentence)) continue;
      wordings[name] = 1;
      if (!isQuestion) wordings[`${name}Stated`] = 1;
    }
    const words = sentence.match(TERM) ?? [];
    for (const [at, word] of words.entries()) terms.add(word).add(`${words[at - 1] ?? '^'} ${word}`);
    const size = words.reduce((sum, word) => sum + (/[a-z]/.test(word) ? 1 : CHARACTER_LENGTH), 0);
    length += size;
    if (!isQuestion) stated += size;
  }
  wordings.length = Math.log1p(length) / 2;
  wordings.statedLength = Math.log1p(stated) / 2;
  wordings.short = Number(length < 4);
  wordings.onlyAsks = Number(stated === 0);
  wordings.shouts = Number(/\b(?:NOT|NEVER|ALWAYS|ONLY|MUST|DON'?T|EVERY|NO)\b|[!！]{2}/.test(said));
  wordings.symbols = Math.min(1, (5 * (said.match(/[\d{}[\]<>=_|:]/g)?.length ?? 0)) / (said.length + 1));
  wordings.chinese = Number(/\p{sc=Han}/u.test(said));
  return { wordings, terms, termValue: (terms.size + 10) ** -0.25 };
}
