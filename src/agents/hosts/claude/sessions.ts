// Claude Code's transcripts: `projects/<folder's slug>/<session id>.jsonl`. Subagents' are in folders below those.
import { statSync } from 'node:fs';
import { attempt } from 'es-toolkit';
import { basename, join } from 'pathe';
import { isTable } from '../../../system/config-files/format.ts';
import { listFolder } from '../../../system/files.ts';
import { asList } from '../../edits/config-edits.ts';
import { touchedFiles } from '../../hooks/touched-files.ts';
import { textIn } from '../../hooks/transcript.ts';
import { jsonLines } from '../../transcripts/json-lines.ts';
import type { HostTranscripts, Setting, Transcript, TranscriptEvent } from '../../transcripts/transcript.ts';
import { promptEventsOf } from './typed-text.ts';

type Fields = Record<string, unknown>;

/** Older versions kept a subagent's transcript beside its session's. */
const SESSION_FILE = /^(?!agent-).+\.jsonl$/;
/** Half of all bytes are in such records. In a message's text the quotes would be escaped. */
const BULK = /"type":"(?:progress|file-history-snapshot)"/;
const HEAD_BYTES = 640;
const BOOKKEEPING = new Set(
  `progress file-history-snapshot system attachment queue-operation last-prompt mode permission-mode agent-name
  agent-color agent-setting pr-link tag summary worktree-state`.split(/\s+/),
);
const SHELLS = ['Bash', 'PowerShell'];
const RESULT_MATTERS = [...SHELLS, 'AskUserQuestion', 'ExitPlanMode'];
const OWN_RESULT = /"content":\[\{"tool_use_id":"([\w-]+)","type":"tool_result"/;
const EDITORS = ['Edit', 'MultiEdit', 'NotebookEdit', 'Write'];
const EXIT_CODE = /^(?:Error: )?Exit code (\d+)\n?/;
const REFUSAL =
  /^The user doesn't want to proceed[^]{0,400}?the user said:\s*([^]+?)(?:\n\nNote: The user's next [^]*)?$/;

export const transcripts: HostTranscripts = {
  folder: ({ hostFolder }) => join(hostFolder, 'projects'),
  async list(surroundings) {
    const projects = transcripts.folder(surroundings);
    // A folder that cannot be read hides no other.
    const namesIn = (slug: string): string[] => attempt(() => listFolder(join(projects, slug)))[1] ?? [];
    return listFolder(projects).flatMap((slug) =>
      namesIn(slug)
        .filter((name) => SESSION_FILE.test(name))
        .flatMap((name) => transcriptAt(join(projects, slug, name)) ?? []),
    );
  },
  resume: (session_id) => ['claude', '--resume', session_id],
};

function transcriptAt(source: string): Transcript | undefined {
  const stats = statSync(source, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  return {
    source,
    // Not the records' own id: a session that continues another begins with some of that one's.
    session_id: basename(source, '.jsonl'),
    stamp: `${stats.size} ${stats.mtimeMs}`,
    modifiedMs: stats.mtimeMs,
    bytes: stats.size,
    read: (offset) => read(source, offset),
  };
}

async function* read(file: string, start?: number): AsyncGenerator<TranscriptEvent> {
  const calls: Fields[] = [];
  let isNamedByUser = false;
  const skim = (line: Buffer): Fields | undefined => skimmed(line, calls);
  for await (const { record, offset } of jsonLines(file, { offset: start, isWanted, skim })) {
    if (!isTable(record)) yield { kind: 'skipped' };
    else if (record.type === 'custom-title' || record.type === 'ai-title') {
      isNamedByUser ||= record.type === 'custom-title';
      const title = stringOf(isNamedByUser ? record.customTitle : record.aiTitle);
      if (title) yield { kind: 'setting', title };
    } else if (!record.isSidechain)
      for (const event of eventsOf(record, offset, calls)) yield Object.assign(event, settingOf(record));
  }
}

function isWanted(line: Buffer): boolean {
  return !BULK.test(headOf(line));
}

/** Of most tools' results, which hold whole files, it only matters that they are no errors. */
function skimmed(line: Buffer, calls: Fields[]): Fields | undefined {
  const result = line.length > HEAD_BYTES ? OWN_RESULT.exec(headOf(line)) : null;
  const call = result && calls.findLast(({ id }) => id === result[1]);
  if (!call || RESULT_MATTERS.includes(call.name as string)) return undefined;
  if (line.includes('"is_error":t') || line.includes('"tool_use_id"', result.index + result[0].length))
    return undefined;
  return { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: call.id }] } };
}

function headOf(line: Buffer): string {
  return line.toString('latin1', 0, HEAD_BYTES);
}

function settingOf({ timestamp, cwd, gitBranch }: Fields): Setting {
  return { at: stringOf(timestamp), cwd: stringOf(cwd), branch: stringOf(gitBranch) };
}

/** `calls` holds the tool calls that have no result yet. */
function eventsOf(record: Fields, offset: number, calls: Fields[]): TranscriptEvent[] {
  const { type, message, attachment, isMeta, isCompactSummary, toolUseResult } = record;
  if (isTable(attachment) && attachment.type === 'queued_command' && !attachment.isMeta)
    return promptEventsOf(textIn(attachment.prompt)).flatMap(({ text }) => (text ? { kind: 'aside', text } : []));
  if (BOOKKEEPING.has(type as string)) return [];
  if ((type !== 'user' && type !== 'assistant') || !isTable(message)) return [{ kind: 'skipped' }];
  const blocks = asList(message.content).filter(isTable);
  if (type === 'assistant') {
    // An API error is recorded as a message from this model.
    if (message.model === '<synthetic>') return [];
    const uses = blocks.filter((block) => block.type === 'tool_use');
    calls.push(...uses);
    const text = textIn(message.content);
    return [...(text ? [{ kind: 'message', text } as const] : []), ...uses.flatMap(planIn)];
  }
  const results = blocks.filter((block) => block.type === 'tool_result');
  if (results.length > 0)
    return results.flatMap((result) => {
      const index = calls.findLastIndex(({ id }) => id === result.tool_use_id);
      return index < 0
        ? []
        : outcomeOf(calls.splice(index, 1)[0]!, result, isTable(toolUseResult) ? toolUseResult : {});
    });
  if (isMeta || isCompactSummary) return [];
  return promptEventsOf(textIn(message.content)).map((event) => ({ ...event, offset }));
}

function planIn({ name, input }: Fields): TranscriptEvent[] {
  const text = name === 'ExitPlanMode' && isTable(input) && stringOf(input.plan);
  return text ? [{ kind: 'plan', text }] : [];
}

function outcomeOf({ name, input }: Fields, { content, is_error }: Fields, details: Fields): TranscriptEvent[] {
  if (SHELLS.includes(name as string) && isTable(input) && typeof input.command === 'string') {
    const [command, output] = [input.command, textIn(content)];
    const exit = is_error ? EXIT_CODE.exec(output) : null;
    if (exit) return [{ kind: 'command', command, exit_code: Number(exit[1]), output: output.slice(exit[0].length) }];
    const hasEnded = !input.run_in_background && !details.backgroundTaskId && !details.interrupted;
    if (!is_error) return [{ kind: 'command', command, ...(hasEnded && { exit_code: 0, output }) }];
  }
  // Any other error means that the tool did not run.
  if (is_error) return asideOf(REFUSAL.exec(textIn(content))?.[1]);
  if (name === 'AskUserQuestion' && isTable(details.answers)) {
    const answered = Object.entries(details.answers).map(([question, answer]) => `${question} → ${answer}`);
    return asideOf(answered.join('\n'));
  }
  if (name === 'ExitPlanMode') return planIn({ name, input: details });
  const access = EDITORS.includes(name as string) ? 'edit' : name === 'Read' && 'read';
  return access ? touchedFiles(input).map((path) => ({ kind: 'file', path, access })) : [];
}

function asideOf(text: string | undefined): TranscriptEvent[] {
  return text ? [{ kind: 'aside', text }] : [];
}

function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value : undefined;
}
