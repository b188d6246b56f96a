import { formatToolCall, formatToolResult, runWithJsonEvents } from '../../headless/json-events.ts';
import type { Headless } from '../../host.ts';
import { readProviderVariables } from './config.ts';

type Item =
  | { type: 'agent_message'; text: string }
  | { type: 'command_execution'; command: string; aggregated_output: string; exit_code: number | null }
  | { type: 'file_change'; changes: { path: string; kind: string }[]; status: string }
  | { type: 'mcp_tool_call'; server: string; tool: string; arguments: unknown; error?: { message: string } | null }
  | { type: 'web_search'; query: string }
  | { type: 'error'; message: string };

type Event =
  | { type: 'item.started' | 'item.completed'; item: Item }
  | { type: 'turn.completed' }
  | { type: 'turn.failed'; error: { message: string } }
  | { type: 'error'; message: string };

/**
 * `exec` keeps the user's sandbox, and refuses whatever needs approval. memhub checks the folder, so Codex's git check
 * is off.
 */
const COMMAND = ['codex', 'exec', '--json', '--skip-git-repo-check', '-'];

export const headless: Headless = {
  variables: (machine) => ['CODEX_API_KEY', ...readProviderVariables(machine)],
  run(task) {
    let answer: string | undefined;
    return runWithJsonEvents<Event>(task, COMMAND, (event) => {
      if (event.type === 'turn.completed') return { answer };
      if (event.type === 'turn.failed') return { failure: event.error.message };
      if (event.type === 'error') return task.output(`! ${event.message}`);
      if (event.type === 'item.started') return task.output(describeStart(event.item));
      if (event.type !== 'item.completed') return undefined;
      if (event.item.type === 'agent_message') answer = event.item.text;
      return task.output(describeEnd(event.item));
    });
  },
};

function describeStart(item: Item): string {
  if (item.type === 'command_execution') return formatToolCall('shell', item);
  return item.type === 'mcp_tool_call' ? formatToolCall(`${item.server}.${item.tool}`, item.arguments) : '';
}

function describeEnd(item: Item): string {
  switch (item.type) {
    case 'agent_message':
      return item.text;
    case 'command_execution':
      return formatToolResult(item.aggregated_output + (item.exit_code ? `(exit code ${item.exit_code})` : ''));
    case 'file_change':
      return item.changes.map(({ kind, path }) => `> ${kind} ${path} (${item.status})`).join('\n');
    case 'mcp_tool_call':
      return formatToolResult(item.error?.message ?? '');
    case 'web_search':
      return formatToolCall('web_search', item.query);
    case 'error':
      return `! ${item.message}`;
    default:
      return '';
  }
}
