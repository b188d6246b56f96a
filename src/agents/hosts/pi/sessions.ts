// Pi's sessions. Their entries form a tree, and the conversation is the path to the last one.
import { basename, isAbsolute, join } from 'pathe';
import type { Table } from '../../../system/config-files/format.ts';
import { asText, lookUp, type ToolTable } from '../../hooks/payload.ts';
import { textIn } from '../../hooks/transcript.ts';
import { jsonLines } from '../../transcripts/json-lines.ts';
import {
  asked,
  decoded,
  headOf,
  ran,
  said,
  SKIPPED,
  tableOf,
  tablesIn,
  textOfFile,
  timeOf,
  used,
  withoutLeading,
  wordsIn,
} from '../../transcripts/records.ts';
import { filesIn, inFile } from '../../transcripts/sources.ts';
import type { HostTranscripts, Surroundings, TranscriptEvent } from '../../transcripts/transcript.ts';

const SESSION_FILE = /^[\dTZ-]+_(.+)\.jsonl$/;
const PLACE_IN_TREE = /^\{"type":"\w+","id":"([\w-]+)","parentId":(?:null|"([\w-]+)")/;
const TOOLS: ToolTable = { bash: 'shell', powershell: 'shell', read: 'read', edit: 'edit', write: 'edit' };
const USELESS = wordsIn(
  'model_change thinking_level_change usage compaction context_edit branch_summary custom custom_message label',
);
const USELESS_ROLES = wordsIn('system custom hookMessage branchSummary compactionSummary');
/** Pi expands `/skill:name` and `@file` into these. */
const WRAPPERS = wordsIn('skill file');
const EXIT_LINE = /\n\nCommand exited with code (\d+)$/;

/** The ids of the entries from `start` on that the user went back from. */
async function abandonedIn(file: string, start: number): Promise<Set<unknown>> {
  const parents = new Map<unknown, unknown>();
  function isWanted(line: Buffer): boolean {
    const [, id, parent = null] = PLACE_IN_TREE.exec(headOf(line)) ?? [];
    if (id) parents.set(id, parent);
    return !id;
  }
  for await (const { record } of jsonLines(file, { offset: start, isWanted })) {
    const { id, parentId } = tableOf(record);
    if (id && parentId !== undefined) parents.set(id, parentId);
  }
  const abandoned = new Set<unknown>();
  let wanted: unknown;
  for (const [id, parent] of [...parents].reverse()) {
    // Where a parent was lost to damage, the path goes on with the entry before. After `start`, it may just be earlier.
    const isLost = start === 0 && wanted !== null && !parents.has(wanted);
    if (wanted === undefined || id === wanted || isLost) wanted = parent;
    else abandoned.add(id);
  }
  return abandoned;
}

function resultEvents(call: Table | undefined, { content, isError }: Table, at?: string): TranscriptEvent[] {
  // Extensions add their text in further blocks.
  const text = asText(tablesIn(content)[0]?.text) ?? '';
  const exit = isError ? EXIT_LINE.exec(text) : undefined;
  const output = text.slice(0, exit?.index).replace(/^\(no output\)$/, '');
  const outcome = { exit_code: isError ? Number(exit?.[1]) : 0, output, failed: Boolean(isError) };
  return used(lookUp(TOOLS, call?.name), call?.arguments, outcome, at);
}

async function* readSession(file: string, start = 0): AsyncGenerator<TranscriptEvent> {
  const abandoned = await abandonedIn(file, start);
  let calls = new Map<unknown, Table>();

  function messageEvents(message: Table, at: string | undefined, offset: number): TranscriptEvent[] {
    const { role, content } = message;
    if (role === 'user') {
      const text = textIn(content);
      const skill = /^<skill name="([^"]+)"/.exec(text)?.[1];
      return asked(`${skill ? `/skill:${skill} ` : ''}${withoutLeading(text, WRAPPERS)}`, at, offset);
    }
    if (role === 'assistant') {
      calls = new Map(tablesIn(content).map((block) => [block.id, block]));
      return said('message', content, at);
    }
    if (role === 'toolResult') return resultEvents(calls.get(message.toolCallId), message, at);
    // The user's own `!command`. With `!!` they kept it from the model, and so from memhub.
    if (role === 'bashExecution')
      return message.excludeFromContext
        ? []
        : ran(message.command, { exit_code: message.exitCode, output: message.output }, at);
    return USELESS_ROLES.has(role) ? [] : SKIPPED;
  }

  const isWanted = (line: Buffer): boolean => !headOf(line).includes('"message":{"role":"system"');
  for await (const { record, offset } of jsonLines(file, { offset: start, isWanted })) {
    const { type, id, timestamp, cwd, name, message } = tableOf(record);
    const at = timeOf(timestamp);
    if (type === 'session') yield { kind: 'setting', at, session_id: asText(id), cwd: asText(cwd) };
    else if (type === 'session_info') yield { kind: 'setting', title: asText(name) };
    else if (type !== 'message') yield* USELESS.has(type) ? [] : SKIPPED;
    else if (!abandoned.has(id)) yield* messageEvents(tableOf(message), at, offset);
  }
}

/** The folders that the user chose, and then the usual one. A relative one is in each project, so it cannot be found. */
function foldersOf({ hostFolder, home, env }: Surroundings): string[] {
  const { sessionDir } = tableOf(decoded(textOfFile(join(hostFolder, 'settings.json'))));
  const chosen = [env.PI_CODING_AGENT_SESSION_DIR, sessionDir]
    .flatMap((folder) => asText(folder)?.replace(/^~(?=$|[/\\])/, () => home) ?? [])
    .filter((folder) => isAbsolute(folder));
  return [...chosen, join(hostFolder, 'sessions')];
}

export const transcripts: HostTranscripts = {
  variables: ['PI_CODING_AGENT_SESSION_DIR'],
  folder: (surroundings) => foldersOf(surroundings)[0]!,

  async list(surroundings) {
    const files = new Set(foldersOf(surroundings).flatMap((folder) => filesIn(folder, SESSION_FILE, 1)));
    return [...files].flatMap((file) =>
      inFile(file, SESSION_FILE.exec(basename(file))![1]!, (offset) => readSession(file, offset)),
    );
  },

  resume: (id) => ['pi', '--session', id],
};
