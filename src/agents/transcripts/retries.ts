// Whether a later command is another try at one that failed.
import { isVariantOf, normaliseCommand } from '../../digest/commands.ts';
import { commandsIn } from '../../protocol/shell-commands.ts';
import { isReadOnly } from '../../protocol/shell-effects.ts';
import { oneLine } from '../../protocol/text.ts';
import { countShared } from '../../system/collections.ts';

const MIN_SHARED_WORDS = 0.6;
/** Such an error is in the code. Another command that passes has only checked something else. */
const FAILED_CHECK = /\(fail\)|\bFAIL|assert|expect\(|[✗✘×]/;
export const CODE_POSITION = /\.\w{1,6}[:(]\d+[:,]\d/;
/** A word that names a file or a folder. */
const PATH = /^[^-].*[./]/;

export interface Attempt {
  /** As it was written, on one line. */
  text: string;
  /** Of the commands in it that do something: no `cd`, quotes or filters. */
  words: string[];
}

/** Undefined for a command that only reads. */
export function attemptOf(command: string): Attempt | undefined {
  const words = commandsIn(command)
    .filter(({ hasOperator, text }) => !hasOperator && !isReadOnly(text))
    .flatMap(({ text }) => text.split(/\s+/));
  const line = oneLine(command.replaceAll('\\\n', ''));
  return words.length > 0 ? { text: normaliseCommand(line) ?? line, words } : undefined;
}

/** The same command, or one that covers it, as `npm test` does `npm test src/cart.test.ts`. */
export function isRerun({ words }: Attempt, later: Attempt): boolean {
  const rest = words.slice(later.words.length);
  const isBroader = later.words.length > 1 && later.words.includes('test') && rest.every((word) => PATH.test(word));
  return (rest.length === 0 || isBroader) && later.words.every((word, index) => word === words[index]);
}

export function isChanged(failed: Attempt, error: string, later: Attempt): boolean {
  if (isVariantOf(failed.text, later.text)) return true;
  if (FAILED_CHECK.test(error) || CODE_POSITION.test(error)) return false;
  const [before, after] = [new Set(failed.words), new Set(later.words)];
  return countShared(before, after) >= MIN_SHARED_WORDS * Math.max(before.size, after.size);
}
