// Gemini CLI's chats: a log of changes to a list of messages, or in older versions the list itself.
// Compression and masking rewrite that list for the model. History wants what happened, so it replays only rewinds.
import { readFile, stat } from 'node:fs/promises';
import { once } from 'es-toolkit';
import { basename, dirname, join } from 'pathe';
import { type Table, valueAt } from '../../../system/config-files/format.ts';
import { sha256 } from '../../../system/hash.ts';
import { asText, lookUp } from '../../hooks/payload.ts';
import { textIn } from '../../hooks/transcript.ts';
import type { RawOutcome } from '../../host.ts';
import { jsonLines } from '../../transcripts/json-lines.ts';
import {
  asked,
  decoded,
  headOf,
  planned,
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
import { entriesOf, filesIn, inFile, newestOfEach } from '../../transcripts/sources.ts';
import type { HostTranscripts, TranscriptEvent } from '../../transcripts/transcript.ts';
import { outcomeOf, TOOLS } from './tools.ts';

const CHAT_FILE = /^session-.+\.jsonl?$/;
/** Parsing takes a few times as much memory. */
const MAX_WHOLE_FILE_BYTES = 48 * 1024 * 1024;
const NOTICES = wordsIn('info error warning');
const WRAPPERS = wordsIn('session_context hook_context state_snapshot');
const OWN_PROMPT =
  /^(System: )?Please continue\.$|^Here is (the user's editor context|a summary of changes in the user's editor)/;
const ATTACHMENTS = '--- Content from referenced files ---';
/** Older versions report a command in labelled lines, and write "(none)" for what is absent. */
const OLDER_REPORT_END = /\nError: [^\n]*\nExit Code: (-?\d+|\(none\))\nSignal: /;

type Entry = { record: unknown; offset?: number };

function typedPartOf({ content, displayContent }: Table): string {
  if (tablesIn(content).some((part) => part.functionResponse)) return '';
  const text = withoutLeading(textIn(displayContent) || textIn(content), WRAPPERS);
  return OWN_PROMPT.test(text) ? '' : text.split(ATTACHMENTS, 1)[0]!.split('\n<hook_context>', 1)[0]!;
}

function commandOutcome({ result, resultDisplay }: Table): RawOutcome {
  const { output, error } = tableOf(valueAt(result, [0, 'functionResponse', 'response']));
  const report = asText(output ?? error)?.split('\n\n<hook_context>', 1)[0] ?? '';
  const end = report.startsWith('Command: ') && OLDER_REPORT_END.exec(report);
  if (end)
    return {
      exit_code: Number(end[1]),
      output: report.slice(report.indexOf('\nOutput: ') + '\nOutput: '.length, end.index),
    };
  const outcome = outcomeOf({ llmContent: report, returnDisplay: resultDisplay });
  return 'exit_code' in outcome ? outcome : { output: outcome.output ?? asText(resultDisplay) ?? report };
}

function callEvents(call: Table): TranscriptEvent[] {
  const [use, at] = [lookUp(TOOLS, call.name), timeOf(call.timestamp)];
  if (call.name === 'write_todos') return planned(tableOf(call.args).todos, 'description', at);
  const path = tableOf(call.args).absolute_path;
  return used(
    use,
    path ? { path } : call.args,
    use === 'shell' ? commandOutcome(call) : { failed: call.status !== 'success' },
    at,
  );
}

/** The ids of the messages from `start` on that the user went back from. */
async function rewoundIn(file: string, start: number): Promise<Set<unknown>> {
  const [ids, rewound] = [new Set<unknown>(), new Set<unknown>()];
  function isWanted(line: Buffer): boolean {
    const head = headOf(line);
    ids.add(/^\{"id":"([^"]+)"/.exec(head)?.[1]);
    return head.startsWith('{"$rewindTo"');
  }
  for await (const { record } of jsonLines(file, { offset: start, isWanted })) {
    const target = asText(tableOf(record).$rewindTo);
    // A target that is not here was lost to damage, or else is before `start`.
    if (!target || (start === 0 && !ids.has(target))) continue;
    const inOrder = [...ids];
    for (const id of inOrder.slice(Math.max(0, inOrder.indexOf(target)))) if (ids.delete(id) && id) rewound.add(id);
  }
  return rewound;
}

async function wholeFile(file: string): Promise<Entry[]> {
  const isTooLong = (await stat(file)).size > MAX_WHOLE_FILE_BYTES;
  const { messages, ...header } = tableOf(isTooLong || decoded((await readFile(file, 'utf8')).trim()));
  return [header, ...(Array.isArray(messages) ? messages : [])].map((record) => ({ record }));
}

async function* readChat(file: string, cwd: string | undefined, start = 0): AsyncGenerator<TranscriptEvent> {
  const isLog = file.endsWith('.jsonl');
  const rewound = isLog ? await rewoundIn(file, start) : new Set();
  // A message is written again each time one of its calls moves on.
  const seen = new Set<unknown>();
  const isNew = (id: unknown): boolean => id === undefined || seen.size < seen.add(id).size;
  // Compression writes its summary, and the messages that it keeps, as new ones. Only the patch after them shows that.
  let unconfirmed: TranscriptEvent[] = [];

  yield { kind: 'setting', cwd };
  for await (const { record, offset } of isLog ? jsonLines(file, { offset: start }) : await wholeFile(file)) {
    const entry = tableOf(record);
    const { id, type, content, toolCalls, $set, $patch } = entry;
    const at = timeOf(entry.timestamp ?? entry.startTime);
    if (entry.kind === 'subagent') return;
    if (rewound.has(id) || entry.$rewindTo || NOTICES.has(type)) continue;
    if ($patch) {
      if (tableOf($patch).removeIds) unconfirmed = [];
    } else if ($set || entry.sessionId) {
      yield* unconfirmed.splice(0);
      const [session_id, title] = [asText(entry.sessionId), asText(tableOf($set ?? entry).summary)];
      if (session_id || title) yield { kind: 'setting', session_id, title, at };
    } else if (type === 'user') {
      if (isNew(id)) unconfirmed.push(...asked(typedPartOf(entry), at, offset));
    } else if (type === 'gemini') {
      if (textIn(content) && isNew(id)) unconfirmed.push(...said('message', content, at));
      if (typeof content === 'string' || toolCalls) yield* unconfirmed.splice(0);
      for (const call of tablesIn(toolCalls))
        if ((call.status === 'success' || call.status === 'error') && isNew(call.id)) yield* callEvents(call);
    } else yield* SKIPPED;
  }
  yield* unconfirmed;
}

/** Each project's root, by the name of its folder: a short name, or in older versions the root's hash. */
function readRoots(hostFolder: string): Map<unknown, string> {
  const tableIn = (name: string): Table => tableOf(decoded(textOfFile(join(hostFolder, name))));
  const named = Object.entries(tableOf(tableIn('projects.json').projects));
  const roots = [...named.map(([root]) => root), ...Object.keys(tableIn('trustedFolders.json'))];
  return new Map([
    ...named.map(([root, name]) => [name, root] as const),
    ...roots.map((root) => [sha256(root), root] as const),
  ]);
}

const folder: HostTranscripts['folder'] = ({ hostFolder }) => join(hostFolder, 'tmp');

export const transcripts: HostTranscripts = {
  folder,

  async list(surroundings) {
    const roots = once(() => readRoots(surroundings.hostFolder));
    const rootOf = (project: string): string | undefined =>
      textOfFile(join(project, '.project_root')) || roots().get(basename(project));
    // Subagents' chats are in folders below these. A resumed `.json`, and a renamed project, leave a copy behind.
    const files = entriesOf(folder(surroundings)).flatMap(({ name }) =>
      filesIn(join(folder(surroundings), name, 'chats'), CHAT_FILE),
    );
    return newestOfEach(
      files.flatMap((file) =>
        inFile(file, basename(file).replace(/\.jsonl?$/, ''), (offset) =>
          readChat(file, rootOf(dirname(dirname(file))), offset),
        ),
      ),
    );
  },

  resume: (id) => ['gemini', '--resume', id],
};
