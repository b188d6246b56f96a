// An error's words are the project's own: its files, tests and functions. So a note helps only if it is about that failure.
import { errorCodesIn, looksLikeError } from '../../../digest/error-words.ts';
import { termSetOf } from '../../text/analyser.ts';
import { isEveryday } from '../../text/commonness.ts';
import { type Candidate, passageText } from '../candidates.ts';
import { probabilityOf } from '../fitted/models.ts';
import type { Tie } from './features.ts';

/** Any program can fail with these, for any reason. */
const COMMON_CODE =
  /^(?:ENOENT|EACCES|EPERM|EEXIST|ECONNREFUSED|ETIMEDOUT|(?:ERR_)?MODULE_NOT_FOUND|ERR_ASSERTION|TS2(?:322|339|345|304|307))$/;
const TROUBLE =
  /\b(?:fix(?:e[sd])?|work-?around|hangs?|breaks?|broken|means|complains?|says|throws?|if you (?:see|get|hit))\b|解决|修复|原因|提示|卡住/i;
const NAMED = /['"`‘“]([^'"`’”\n]{1,80})['"`’”]/g;
const PLACE_OR_LEVEL = /^(?:\S+[:(]\d+\S* |npm |(?:\w*Error|error|fatal|panic|E|ERR!):? )+/i;
const QUOTED = { chars: 16, terms: 3, share: 0.7 };
const STRENGTHS = { code: 0.9, quote: 0.6 };
/** A note on some trouble that neither quotes the error nor has its code must match far better than for a prompt. */
const BY_WORDS_POWER = 3;

export function errorTieOf(error: string, candidate: Candidate): Tie {
  const text = [candidate.memory.title, passageText(candidate), ...JSON.parse(candidate.memory.cues)].join('\n');
  const probability = probabilityOf(candidate.features);
  const codes = errorCodesIn(error).filter((code) => new RegExp(`\\b${code}\\b`, 'i').test(text));
  if (codes.some((code) => !COMMON_CODE.test(code))) return { strength: Math.max(STRENGTHS.code, probability) };
  if (error.split('\n').some((line) => quotes(text, line))) return { strength: Math.max(STRENGTHS.quote, probability) };
  const isOnTrouble = codes.length > 0 || looksLikeError(text) || TROUBLE.test(text);
  return { strength: isOnTrouble ? probability ** BY_WORDS_POWER : 0 };
}

/** Whether it has most of the line's message. "Cannot find module 'a'" is another failure than that of 'b'. */
function quotes(text: string, line: string): boolean {
  const held = termSetOf(text);
  const shareOf = (terms: string[]): number => terms.filter((term) => held.has(term)).length / terms.length;
  const named = [...termSetOf([...line.matchAll(NAMED)].map(([, name]) => name).join(' '))];
  const message = line.replace(PLACE_OR_LEVEL, '').replace(/[.!。]$/, '');
  if (message.length >= QUOTED.chars && text.toLowerCase().includes(message.toLowerCase())) return true;
  const terms = [...termSetOf(message)].filter((term) => !/^\d{1,3}$/.test(term));
  const isTelling = terms.length >= QUOTED.terms && !terms.every(isEveryday);
  return isTelling && shareOf(terms) >= QUOTED.share && !(shareOf(named) < 1 / 2);
}
