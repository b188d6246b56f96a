import { formatToolCall, formatToolResult, runWithJsonEvents } from '../../headless/json-events.ts';
import type { Headless } from '../../host.ts';

type Block =
  | { type: 'text'; text: string }
  | { type: 'tool_use'; name: string; input: unknown }
  | { type: 'tool_result'; content?: string | Block[] };

interface Result {
  type: 'result';
  subtype: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
  permission_denials?: { tool_name: string }[];
}

type Event = { type: 'assistant' | 'user'; message: { content: string | Block[] } } | Result;

/** In this mode Claude Code cannot ask, so it refuses each tool that the user's own rules do not allow. */
const COMMAND = ['claude', '--print', '--output-format', 'stream-json', '--verbose'];

const OWN_VARIABLES = /^(CLAUDE_CODE_|DISABLE_(TELEMETRY|AUTOUPDATER)$)/;
/** Claude Code sets these for the commands of one session. A task started from there is not part of that session. */
const SESSION_VARIABLES = /^CLAUDE_CODE_(ENTRYPOINT|SESSION|SSE_PORT|CHILD)/;

export const headless: Headless = {
  variables: ({ env }) => Object.keys(env).filter((name) => OWN_VARIABLES.test(name) && !SESSION_VARIABLES.test(name)),
  run: (task) =>
    runWithJsonEvents<Event>(task, COMMAND, (event) => {
      if (event.type === 'assistant' || event.type === 'user') return task.output(textOf(event.message.content));
      if (event.type !== 'result') return undefined;
      const refused = new Set(event.permission_denials?.map((denial) => denial.tool_name));
      if (refused.size > 0) task.output(`! Claude Code's permission rules refused: ${[...refused].join(', ')}.`);
      // A failed call to the model has the subtype "success" too.
      if (event.is_error) return { failure: event.result || event.errors?.join(' ') || event.subtype };
      return { answer: event.result };
    }),
};

function textOf(content: string | Block[] = ''): string {
  return typeof content === 'string' ? content : content.map(blockText).filter(Boolean).join('\n');
}

function blockText(block: Block): string {
  if (block.type === 'tool_use') return formatToolCall(block.name, block.input);
  if (block.type === 'tool_result') return formatToolResult(textOf(block.content));
  return block.type === 'text' ? block.text : '';
}
