// What a captured command and its output say.
import { clipBytes, oneLine } from '../protocol/text.ts';

const MAX_COMMAND_CHARS = 300;
const ERROR_BYTES = 240;

/** Suffixes that only choose how much of the output is shown. */
const OUTPUT_TRIM = /(?: 2>&1)?(?: \| (?:head|tail)(?: -n)?(?: -?\d+)?)?$/;
const ERROR_WORDS =
  /error|exception|fatal|panic|cannot|can't|could not|not found|no such|denied|refused|missing|unable|\bE[A-Z]{4,}\b|错误|失败|找不到|无法/i;
const SUMMARY_LINE =
  /^(?:exit code|npm (?:error|ERR!) (?:code|A complete log)|Traceback|make.*\*\*\*|at |throw |raise |\d+ (?:errors?|failed))/i;

/** One form for the ways in which an agent writes one command. Undefined for a script, which is never run twice alike. */
export function normaliseCommand(command: string): string | undefined {
  if (command.trim().includes('\n') || command.length > MAX_COMMAND_CHARS) return undefined;
  return (
    oneLine(command)
      .replace(/^cd \/\S* && /, '')
      .replace(/^memhub run (?:-- )?/, '')
      .replace(OUTPUT_TRIM, '') || undefined
  );
}

/** `npm test` needs no note. A command with a variable, or with several options, is something that had to be found out. */
export function isWorthRemembering(command: string): boolean {
  if (/^(?:git|gh|curl|rm|mv|cp|mkdir|sed) /.test(command)) return false;
  return /^[A-Z][A-Z\d_]+=\S/.test(command) || (/ --[a-z]/.test(command) && command.split(' ').length > 4);
}

/** The line of a failure's output that best names its cause. */
export function errorLineOf(output: string): string {
  const lines = output
    .split('\n')
    .map(oneLine)
    .filter((line) => /\p{L}/u.test(line) && !SUMMARY_LINE.test(line));
  const best =
    lines.find((line) => /\w(?:Error|Exception)\b[^:]{0,30}: |^error\b/i.test(line)) ??
    lines.find((line) => ERROR_WORDS.test(line));
  return clipBytes(best ?? lines.at(-1) ?? '', ERROR_BYTES);
}

/** The error line without numbers and hashes, so that it is equal each time that the error occurs. */
export function errorSignatureOf(output: string): string {
  return errorLineOf(output).replace(/\b[\da-f]{7,}\b|\d+/gi, '0');
}

/** Whether `later` is a variant of `failed`: with more options or variables, or by another program. */
export function isVariantOf(failed: string, later: string): boolean {
  const [before, after] = [failed.split(' '), later.split(' ')];
  const added = after.filter((word) => !before.includes(word));
  // As `uv pip install` for `pip install`.
  if (later.endsWith(` ${failed}`)) return added.length <= 2;
  const keepsAll = before.every((word) => after.includes(word));
  if (keepsAll)
    return (
      added.length > 0 &&
      added.every((word) => /^(?:--[\w-]*(?:=\S+)?|\w+=\S*|sudo|npx)$/.test(word) && !NARROWING.test(word))
    );
  return before.length > 1 && later.endsWith(` ${before.slice(1).join(' ')}`) && after.length <= before.length + 2;
}

/** With one of these a command passes by doing less. */
const NARROWING = /^--(?:help|version|dry-run|list|no-verify|collect-only|filter|grep|test-?name)/i;
