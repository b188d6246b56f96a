// Codex's rollouts. Newer ones record each step as an item; older ones have events, and the model's own tool calls.
import { fileURLToPath } from 'node:url';
import { attempt, once } from 'es-toolkit';
import { basename, join, resolve } from 'pathe';
import type { Table } from '../../../system/config-files/format.ts';
import { asText } from '../../hooks/payload.ts';
import { textIn } from '../../hooks/transcript.ts';
import { jsonLines } from '../../transcripts/json-lines.ts';
import {
  asked,
  headOf,
  ran,
  said,
  SKIPPED,
  tableOf,
  tablesIn,
  timeOf,
  touched,
  withoutLeading,
  wordsIn,
} from '../../transcripts/records.ts';
import { filesIn, inFile } from '../../transcripts/sources.ts';
import type { HostTranscripts, TranscriptEvent } from '../../transcripts/transcript.ts';
import { decompressed } from '../../transcripts/zstd.ts';
import { planOf, scriptOf, ToolCalls } from './tool-calls.ts';

const ROLLOUT = /^rollout-(?:[\d-]+T\d\d-\d\d-\d\d-)?(.+)\.jsonl(?:\.zst)?$/;
const TYPES = /"type":"(\w+)","payload":\{(?:"type":"(\w+)")?/;

const USELESS = wordsIn(`compacted world_state token_usage_record inter_agent_communication security_risk_score
  inter_agent_communication_metadata realtime_item
  event_msg/token_count event_msg/task_started event_msg/task_complete event_msg/turn_aborted event_msg/error
  event_msg/agent_reasoning event_msg/agent_reasoning_raw_content event_msg/context_compacted event_msg/undo_completed
  event_msg/thread_settings_applied event_msg/thread_goal_updated event_msg/thread_rolled_back event_msg/web_search_end
  event_msg/thread_name_updated event_msg/exited_review_mode event_msg/mcp_tool_call_end event_msg/exec_command_end
  event_msg/image_generation_end event_msg/sub_agent_activity event_msg/view_image_tool_call
  response_item/message response_item/agent_message response_item/reasoning response_item/additional_tools
  response_item/ghost_snapshot response_item/web_search_call response_item/image_generation_call response_item/compaction
  response_item/context_compaction response_item/tool_search_call response_item/tool_search_output`);
const USELESS_ITEMS =
  wordsIn(`Reasoning HookPrompt FunctionCallOutput DynamicToolCall CollabAgentToolCall SubAgentActivity
  WebSearch ImageView ImageGeneration Extension Sleep ExitedReviewMode McpToolCall ContextCompaction`);
const PROMPT_ITEMS = wordsIn('UserMessage EnteredReviewMode');
const WRAPPERS = wordsIn(`environment_context user_instructions user_shell_command user_action turn_aborted skill
  subagent_notification hook_prompt heartbeat`);
/** The editor's extension puts the open files and the selection before this. */
const REQUEST_HEADING = '## My request for Codex:';
/** A review's first messages are Codex's own instructions to the reviewer. */
const REVIEW_OPENING_MS = 1000;

function typedPartOf(content: unknown): string {
  const text = withoutLeading(textIn(content), WRAPPERS);
  if (text.startsWith('# AGENTS.md instructions')) return '';
  const heading = text.lastIndexOf(REQUEST_HEADING);
  return heading < 0 ? text : text.slice(heading + REQUEST_HEADING.length);
}

const isSubagent = ({ source, thread_source }: Table): boolean =>
  thread_source === 'subagent' || 'subagent' in tableOf(source) || 'internal' in tableOf(source);

function settingOf({ id, cwd, git, timestamp }: Table): TranscriptEvent {
  const { branch, repository_url } = tableOf(git);
  return {
    kind: 'setting',
    at: timeOf(timestamp),
    session_id: asText(id),
    cwd: asText(cwd),
    branch: asText(branch),
    remote: asText(repository_url),
  };
}

function commandEvents(
  { command, cwd, parsed_cmd, status, exit_code, aggregated_output }: Table,
  at?: string,
): TranscriptEvent[] {
  if (status === 'declined') return [];
  const folder = attempt(() => fileURLToPath(asText(cwd)!))[1] ?? asText(cwd);
  const read = tablesIn(exit_code === 0 && parsed_cmd).flatMap(
    ({ type, path }) => (type === 'read' && asText(path)) || [],
  );
  return [
    ...ran(scriptOf(command), { exit_code, output: aggregated_output }, at),
    ...touched(
      read.map((path) => (folder ? resolve(folder, path) : path)),
      'read',
      at,
    ),
  ];
}

const editsIn = (changes: unknown, at?: string): TranscriptEvent[] =>
  touched(
    Object.entries(tableOf(changes)).flatMap(([path, change]) => [path, tableOf(change).move_path]),
    'edit',
    at,
  );

async function* readRollout(
  file: string,
  title: () => Promise<string | undefined>,
  start = 0,
): AsyncGenerator<TranscriptEvent> {
  const isCompressed = file.endsWith('.zst');
  const calls = new ToolCalls();
  let [hasHeader, hasItems, reviewedAt] = [start > 0, false, 0];

  function eventsOf(step: Table, at: string | undefined, offset: number | undefined): TranscriptEvent[] {
    switch (step.type) {
      case 'item_completed':
        // The older layout has items too, but not these.
        hasItems ||= PROMPT_ITEMS.has(tableOf(step.item).type);
        return eventsOf(tableOf(step.item), at, offset);
      case 'UserMessage':
      case 'user_message':
        if (Math.abs(Date.parse(at ?? '') - reviewedAt) < REVIEW_OPENING_MS) return [];
        return asked(typedPartOf(step.content ?? step.message), at, offset);
      case 'EnteredReviewMode':
      case 'entered_review_mode':
        reviewedAt = Date.parse(at ?? '');
        return asked(`Review ${asText(step.user_facing_hint) ?? 'the changes'}`, at, offset);
      case 'AgentMessage':
      case 'agent_message':
        return said('message', step.content ?? step.message, at);
      case 'Plan':
        return said('plan', step.text, at);
      case 'CommandExecution':
        return commandEvents(step, at);
      case 'FileChange':
      case 'patch_apply_end':
        return step.status === 'completed' || step.success === true ? editsIn(step.changes, at) : [];
      case 'function_call':
      case 'custom_tool_call':
      case 'local_shell_call':
        if (!hasItems) calls.begin(step);
        return step.name === 'update_plan' ? planOf(step, at) : [];
      case 'function_call_output':
      case 'custom_tool_call_output':
        return calls.end(step, at);
      default:
        return USELESS_ITEMS.has(step.type) ? [] : SKIPPED;
    }
  }

  const isUseless = (type: unknown, inner: unknown): boolean =>
    typeof type === 'string' && (USELESS.has(type) || USELESS.has(`${type}/${asText(inner)}`));
  function isWanted(line: Buffer): boolean {
    const [, type, inner] = TYPES.exec(headOf(line)) ?? [];
    return !isUseless(type, inner) && !(hasItems && inner?.endsWith('_call_output'));
  }

  if (start > 0) yield { kind: 'setting', title: await title() };
  for await (const { record, offset } of jsonLines(isCompressed ? decompressed(file) : file, {
    offset: start,
    isWanted,
  })) {
    const { type, payload, timestamp } = tableOf(record);
    const step = tableOf(payload);
    if (type === 'session_meta') {
      // A fork repeats its parent's header after its own.
      if (hasHeader) continue;
      if (isSubagent(step)) return;
      hasHeader = true;
      yield { ...settingOf(step), title: await title() };
    } else if (type === 'turn_context') yield { kind: 'setting', cwd: asText(step.cwd) };
    else if (isUseless(type, step.type)) continue;
    else if (type !== 'event_msg' && type !== 'response_item') yield* SKIPPED;
    else yield* eventsOf(step, timeOf(timestamp), isCompressed ? undefined : offset);
  }
}

/** The last line for a session has its name. */
async function readNames(hostFolder: string): Promise<Map<unknown, string | undefined>> {
  const names = new Map<unknown, string | undefined>();
  for (const file of filesIn(hostFolder, /^session_index\.jsonl$/))
    for await (const { record } of jsonLines(file)) names.set(tableOf(record).id, asText(tableOf(record).thread_name));
  return names;
}

export const transcripts: HostTranscripts = {
  folder: ({ hostFolder }) => join(hostFolder, 'sessions'),

  async list({ hostFolder }) {
    const files = new Set(
      ['sessions', 'archived_sessions'].flatMap((name) => filesIn(join(hostFolder, name), ROLLOUT, 3)),
    );
    const names = once(() => readNames(hostFolder));
    // Codex too prefers the plain file to its compressed twin.
    const isTwin = (file: string): boolean => file.endsWith('.zst') && files.has(file.slice(0, -'.zst'.length));
    return [...files].flatMap((file) => {
      const id = ROLLOUT.exec(basename(file))![1]!;
      return isTwin(file)
        ? []
        : inFile(file, id, (offset) => readRollout(file, async () => (await names()).get(id), offset));
    });
  },

  resume: (id) => ['codex', 'resume', id],
};
