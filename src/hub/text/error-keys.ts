// Keys that are equal for two runs that failed in the same way, wherever the line numbers and addresses have moved.
import { takeWhile } from 'es-toolkit';
import { errorCodesIn, looksLikeError } from '../../digest/error-words.ts';
import { fingerprint } from '../../system/hash.ts';
import { analyseText } from './analyser.ts';
import { isEveryday } from './commonness.ts';

const LINES = 3;
const MIN_TERMS = 2;
/** A failed assertion or a refused push has another cause each time, and the lines after it only give details. */
const ANY_CAUSE = /\bexpect\(|\bassert|^\W*(?:fail(?:ed)?\)? |expected\b|received\b)(?!to )|failed to push some refs/i;
const POSITION = /[:(]\d+(?:[:,]\d+)?\)?/g;
const CHANGING = /\b(?:0x[\da-f]+|[\da-f]{7,}|\d+(?:\.\d+)? ?m?s|\d\d:\d\d\S*)\b/gi;

/** For the first lines of an error that say what went wrong. A key is a term that no text gives. */
export function errorKeysOf(error: string): string[] {
  const lines = takeWhile(error.split('\n').slice(0, LINES), (line) => !ANY_CAUSE.test(line));
  return lines.flatMap((line) => {
    const terms = analyseText(line.replace(POSITION, ' ').replace(CHANGING, ' ')).terms.split(/\s/);
    const telling = terms.filter((term) => /\D/.test(term) && !isEveryday(term) && !looksLikeError(term));
    const isTelling = telling.length >= MIN_TERMS || errorCodesIn(line).length > 0;
    return isTelling ? `#${fingerprint(terms.join(' '))}` : [];
  });
}
