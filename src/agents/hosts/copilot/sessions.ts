// Copilot CLI's logs of events. A subagent's are in its parent's log, marked.
import { attempt } from 'es-toolkit';
import { basename, dirname, join } from 'pathe';
import type { Table } from '../../../system/config-files/format.ts';
import { YAML } from '../../../system/config-files/yaml.ts';
import { asText, lookUp } from '../../hooks/payload.ts';
import { textIn } from '../../hooks/transcript.ts';
import { jsonLines } from '../../transcripts/json-lines.ts';
import {
  asked,
  headOf,
  said,
  SKIPPED,
  tableOf,
  textOfFile,
  timeOf,
  used,
  withoutLeading,
  wordsIn,
} from '../../transcripts/records.ts';
import { entriesOf, inFile } from '../../transcripts/sources.ts';
import type { HostTranscripts, TranscriptEvent } from '../../transcripts/transcript.ts';
import { outcomeOf, TOOLS } from './tools.ts';

const WANTED = wordsIn(`session.start session.resume session.context_changed session.title_changed session.task_complete
  user.message assistant.message tool.execution_start tool.execution_complete`);
/** There are over a hundred types of event, in these families. */
const FAMILIES = wordsIn(`abort assistant auto_mode_switch capabilities command commands elicitation exit_plan_mode
  external_tool hook mcp mcp_app model pending_messages permission sampling session session_limits_exhausted skill
  subagent system tool tool_search ui user user_input workflow`);
const NOT_THE_USER = /^(skill|agent|system|schedule)/;
const WRAPPERS = wordsIn('system_reminder system_notification skill-context current_datetime reminder');
const PLAN_FILE = /[/\\]session-state[/\\][^/\\]+[/\\]plan\.md$/;

const isUseless = (type: unknown): boolean => !WANTED.has(type) && FAMILIES.has(asText(type)?.split('.')[0]);

function settingOf({ cwd, branch, repository, repositoryHost }: Table): TranscriptEvent {
  const [host, name] = [asText(repositoryHost), asText(repository)];
  return {
    kind: 'setting',
    cwd: asText(cwd),
    branch: asText(branch),
    remote: host && name && `https://${host}/${name}`,
  };
}

function resultEvents({ toolName, arguments: input }: Table, end: Table, at?: string): TranscriptEvent[] {
  const { path, file_text, summary } = tableOf(input);
  if (toolName === 'exit_plan_mode') return said('plan', summary, at);
  if (PLAN_FILE.test(asText(path) ?? '')) return said('plan', file_text, at);
  const { exit_code, output } = outcomeOf(asText(tableOf(end.result).content ?? tableOf(end.error).message) ?? '');
  const outcome = { exit_code: tableOf(end.shellExecution).exitCode ?? exit_code, output, failed: !end.success };
  return used(lookUp(TOOLS, toolName), input, outcome, at);
}

async function* readEvents(file: string, start = 0): AsyncGenerator<TranscriptEvent> {
  const calls = new Map<unknown, Table>();

  function eventsOf(type: unknown, data: Table, at: string | undefined, offset: number): TranscriptEvent[] {
    switch (type) {
      case 'session.start':
      case 'session.resume':
        return [{ ...settingOf(tableOf(data.context)), session_id: asText(data.sessionId) }];
      case 'session.context_changed':
        return [settingOf(data)];
      case 'session.title_changed':
        return [{ kind: 'setting', title: asText(data.title) }];
      case 'user.message':
        if (data.isAutopilotContinuation || NOT_THE_USER.test(asText(data.source) ?? '')) return [];
        return asked(withoutLeading(textIn(data.content), WRAPPERS), at, offset);
      case 'assistant.message':
      case 'session.task_complete':
        return said('message', data.content ?? data.summary, at);
      case 'tool.execution_start':
        calls.set(data.toolCallId, data);
        return [];
      case 'tool.execution_complete': {
        const call = calls.get(data.toolCallId) ?? {};
        calls.delete(data.toolCallId);
        return resultEvents(call, data, at);
      }
      default:
        return isUseless(type) ? [] : SKIPPED;
    }
  }

  // It describes the session as it is now, and older logs name no folder.
  const workspace = tableOf(attempt(() => YAML.get(textOfFile(join(dirname(file), 'workspace.yaml'))))[1]);
  // Any other name is the start of the first prompt, and may end in half a secret.
  const title = workspace.user_named ? asText(workspace.name) : undefined;
  yield { ...(start === 0 && settingOf(workspace)), kind: 'setting', title };
  const isWanted = (line: Buffer): boolean => !isUseless(/^\{"type":"([\w.]+)"/.exec(headOf(line))?.[1]);
  for await (const { record, offset } of jsonLines(file, { offset: start, isWanted })) {
    const { type, data, timestamp, agentId } = tableOf(record);
    if (!agentId && !tableOf(data).parentToolCallId) yield* eventsOf(type, tableOf(data), timeOf(timestamp), offset);
  }
}

const folder: HostTranscripts['folder'] = ({ hostFolder }) => join(hostFolder, 'session-state');

export const transcripts: HostTranscripts = {
  folder,

  list: async (surroundings) =>
    entriesOf(folder(surroundings)).flatMap(({ name }) => {
      // A session was once a file, and is now a folder.
      const file = join(folder(surroundings), name, name.endsWith('.jsonl') ? '' : 'events.jsonl');
      return inFile(file, basename(name, '.jsonl'), (offset) => readEvents(file, offset));
    }),

  resume: (id) => ['copilot', `--resume=${id}`],
};
