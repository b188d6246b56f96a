// How changes to agents' files are shown.
import type { Part } from '../../agents/host.ts';
import type { HookState, PendingHooks } from '../../agents/inspect.ts';
import type { FileOutcome, HostOutcome } from '../../agents/install.ts';
import { displayPath } from '../../client/paths.ts';
import { nameOfAgent } from '../agent-choice.ts';
import { bold, columns, dim, indented, lines, MARKS } from '../style.ts';

export const PART_NAMES: Record<Part, string> = {
  hook: 'hooks',
  mcp: 'MCP server',
  permissions: 'allow rules for the tools that destroy nothing',
  skill: 'skill',
  policy: 'memory policy',
  gateway: 'LLM gateway',
};

const STATUS_TEXT: Record<HostOutcome['status'], string> = {
  installed: 'installed',
  removed: 'removed',
  planned: 'to change',
  unchanged: 'nothing to change',
  skipped: 'skipped, not found on this machine',
  failed: 'failed',
};

/** Unchanged and skipped hosts are each listed on one line. */
export function outcomesText(outcomes: HostOutcome[], options?: { diffs: boolean }): string {
  const isQuiet = ({ status, files }: HostOutcome): boolean =>
    (status === 'unchanged' || status === 'skipped') && !files.some((file) => file.note);
  const lineOf = (wanted: HostOutcome['status']): string | false => {
    const alike = outcomes.filter((outcome) => isQuiet(outcome) && outcome.status === wanted);
    return alike.length > 0 && heading(wanted, alike.map(({ agent }) => nameOfAgent(agent)).join(', '));
  };
  const others = outcomes.filter((outcome) => !isQuiet(outcome)).map((outcome) => outcomeText(outcome, options));
  return lines(...others, lineOf('unchanged'), lineOf('skipped'));
}

function heading(status: HostOutcome['status'], names: string): string {
  const mark = status === 'failed' ? MARKS.fail : status === 'skipped' || status === 'planned' ? MARKS.skip : MARKS.ok;
  return `${mark} ${bold(names)}: ${STATUS_TEXT[status]}`;
}

function outcomeText({ agent, status, files, error }: HostOutcome, { diffs = true } = {}): string {
  const touched = files.filter((file) => file.action !== 'unchanged');
  const rows = touched.map(({ action, path, parts }) => [
    action,
    displayPath(path),
    dim(parts.map((part) => PART_NAMES[part]).join(', ')),
  ]);
  const details = (file: FileOutcome): (string | undefined)[] => [
    file.consent && `${bold('With your consent:')} ${file.consent}`,
    file.note,
    file.error?.message,
    diffs ? file.diff : undefined,
  ];
  const body = lines(
    rows.length > 0 && columns(rows),
    ...files.flatMap(details),
    files.length === 0 && error?.message,
    error?.hint,
  );
  return lines(heading(status, nameOfAgent(agent)), body !== '' && indented(body, '    '));
}

export function hookText({ agent, status, blocking_reason, message, fix, pending_hooks }: HookState): string {
  const isWaiting = blocking_reason ? blocking_reason === 'hook_pending_runtime_verification' : pending_hooks;
  const mark = isWaiting ? MARKS.warn : status === 'active' ? MARKS.ok : MARKS.fail;
  const details = lines(message, fix, pending_hooks?.message, pending_hooks?.fix);
  return lines(`${mark} ${bold(nameOfAgent(agent))}: ${status}`, indented(details, '    '));
}

export function pendingText({ message, fix }: PendingHooks): string {
  return `${message} ${fix}`;
}
