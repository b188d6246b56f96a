import { formatToolCall, formatToolResult, runWithJsonEvents } from '../../headless/json-events.ts';
import type { Headless } from '../../host.ts';

type Event =
  | { type: 'text'; text: string }
  | { type: 'tool_use'; name: string; input?: unknown }
  | { type: 'tool_result'; output: string }
  | { type: 'result'; exit_code: number; text: string; error?: string };

/** Not `hermes -z`, which skips every approval. */
const COMMAND = ['hermes', 'chat', '--query-file', '-', '--format', 'stream-json'];

export const headless: Headless = {
  run(task) {
    let partialLine = '';
    let hasStreamedText = false;
    return runWithJsonEvents<Event>(task, COMMAND, (event) => {
      // Text comes a few characters at a time, and any other event ends its line.
      const text = partialLine + (event.type === 'text' ? event.text : '');
      const end = event.type === 'text' ? text.lastIndexOf('\n') + 1 : text.length;
      task.output(text.slice(0, end));
      partialLine = text.slice(end);

      if (event.type === 'tool_use') task.output(formatToolCall(event.name, event.input));
      if (event.type === 'tool_result') task.output(formatToolResult(event.output));
      if (event.type !== 'result') return void (hasStreamedText = event.type === 'text');
      if (!hasStreamedText) task.output(event.text);
      if (event.exit_code === 0) return { answer: event.text };
      return { failure: event.error ?? `hermes exited with code ${event.exit_code}.` };
    });
  },
};
