// Says what made a failed command pass, in few enough words to inject at the same error later.
import { clipBytes, oneLine } from '../../protocol/text.ts';
import { isNarration, sentencesOf } from './kept-text.ts';
import { type Attempt, CODE_POSITION } from './retries.ts';

const SHOWN = { files: 4, commands: 2 };
const BYTES = { command: 160, step: 90, cause: 300 };
/** How much of a long command is shown before the place where it was changed. */
const LEAD_CHARS = 40;
const CAUSE =
  /\b(?:because|caused?|(?:issue|problem|bug|reason|culprit)(?: is|:| was)|due to|needs?(?! to (?:check|see|look|read))|requires?|missing|must|instead of|is not)\b|n't\b|因[为為]|原因|根因|[问問][题題](?:是|在)|[导導]致|需要|缺少|不支[持援]|[没沒]有/i;
/** A test that is written before its code. */
const MEANT_TO_FAIL = /\bRED\b|\bfail\w* as expected|\bexpected to fail|(?:如|符合)[预預]期|[预預]期的?失[败敗]/;
const BOOKKEEPING = /^(?:git (?:add|commit|stash list)|sleep \d+$)/;

type Failed = Attempt & { error: string };

export interface Happening {
  kind: 'said' | 'edited' | 'ran';
  /** A message, a path or a command. */
  text: string;
}

/** Undefined if there is nothing to learn from it. */
export function remedyOf(failed: Failed, passed: Attempt, since: Happening[]): string | undefined {
  const textsOf = (kind: Happening['kind']): string[] => [
    ...new Set(since.filter((each) => each.kind === kind).map(({ text }) => text)),
  ];
  const [said, files] = [textsOf('said'), textsOf('edited')];
  if (MEANT_TO_FAIL.test(said[0] ?? '')) return undefined;
  // Among edits, a command was mostly run to look into the failure.
  const steps = files.length > 0 ? [] : textsOf('ran').filter((text) => !BOOKKEEPING.test(text));
  const outcome = outcomeOf(failed, passed, files, steps.slice(-SHOWN.commands));
  const cause = causeIn(said);
  return outcome && (cause ? `${outcome} The agent said: ${cause}` : outcome);
}

function outcomeOf(failed: Failed, passed: Attempt, files: string[], steps: string[]): string | undefined {
  const more = files.length > SHOWN.files ? ` and ${files.length - SHOWN.files} more` : '';
  if (files.length > 0) return `It passed after edits to ${files.slice(0, SHOWN.files).join(', ')}${more}.`;
  const after = steps.length > 0 ? ` after ${steps.map((step) => quoted(step, BYTES.step)).join(', then ')}` : '';
  // An error in the code does not go away by itself: a subagent or the user made the edit.
  if (failed.text === passed.text && !after && !CODE_POSITION.test(failed.error))
    return 'It passed on a retry, with no change.';
  // Another filter may only have hidden the error.
  const [before, now] = [failed, passed].map(({ text }) => text.replace(/(?: 2>&1)? \| (?:head|tail|grep|rg) .*/, ''));
  if (before === now) return after ? `It passed${after}.` : undefined;
  return `${quoted(changedPartOf(passed.text, failed.text), BYTES.command)} worked instead${after}.`;
}

function changedPartOf(command: string, before: string): string {
  let same = 0;
  while (same < command.length && command[same] === before[same]) same++;
  if (command.length <= BYTES.command || same < BYTES.command - LEAD_CHARS) return command;
  return `…${command.slice(same - LEAD_CHARS).toWellFormed()}`;
}

/** The last message that gives a cause, since earlier ones are often guesses. */
function causeIn(messages: string[]): string | undefined {
  const told = messages.map((text) =>
    sentencesOf(text.replace(/```[^]*?(?:```|$)/g, '')).filter((sentence) => !isNarration(sentence)),
  );
  const sentences = told.findLast((each) => each.some((sentence) => CAUSE.test(sentence))) ?? told.flat().slice(0, 2);
  const start = sentences.findIndex((sentence) => CAUSE.test(sentence));
  const isShort = Buffer.byteLength(sentences.join(' ')) <= BYTES.cause;
  return clipBytes(oneLine(sentences.slice(isShort ? 0 : Math.max(0, start)).join(' ')), BYTES.cause) || undefined;
}

function quoted(command: string, maxBytes: number): string {
  return `\`${clipBytes(command, maxBytes)}\``;
}
