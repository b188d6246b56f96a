// An error's words are the project's own: its files, tests and functions. So a note helps only if it is about that failure.
import { intersection } from 'es-toolkit';
import { errorCodesIn, looksLikeError } from '../../../digest/error-words.ts';
import { analyseText } from '../../text/analyser.ts';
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
const EXCEPTION = /\b[A-Z]\w{1,60}(?:Error|Exception)\b/;
const QUOTED = { chars: 16, terms: 3, share: 0.6 };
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

/**
 * Whether it has most of the line's message in order, or its exception and what that names. "Cannot find module 'a'" is
 * another failure than that of 'b'.
 */
function quotes(text: string, line: string): boolean {
  const message = line.replace(PLACE_OR_LEVEL, '').replace(/[.!。]$/, '');
  if (message.length >= QUOTED.chars && text.toLowerCase().includes(message.toLowerCase())) return true;
  const [terms, held] = [termsOf(message), termsOf(text)];
  const named = termsOf([...line.matchAll(NAMED)].map(([, name]) => name).join(' '));
  const exception = EXCEPTION.exec(line)?.[0];
  if (exception && text.includes(exception) && shareOf(named, held) === 1) return true;
  if (terms.length < QUOTED.terms || terms.every(isEveryday)) return false;
  return shareOf(pairsOf(terms), pairsOf(held)) >= QUOTED.share && !(shareOf(named, held) < 1 / 2);
}

function termsOf(text: string): string[] {
  return analyseText(text)
    .terms.split(/\s/)
    .filter((term) => !/^\d{0,3}$/.test(term));
}

function pairsOf(terms: string[]): string[] {
  return terms.slice(1).map((term, index) => `${terms[index]} ${term}`);
}

function shareOf(wanted: string[], held: string[]): number {
  return intersection(wanted, held).length / wanted.length;
}
