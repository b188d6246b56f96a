// Reads the tool calls of a Claude Code transcript.
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';

const FILE_TOOLS = { Read: 'read', Edit: 'edit', MultiEdit: 'edit', Write: 'edit' };

/** Each tool call as the events that its hooks would send. Other tools have none, and still count as calls. */
export function callsIn(file) {
  const [calls, pending] = [[], new Map()];
  let top;
  for (const line of readFileSync(file, 'utf8').split('\n')) {
    const { type, cwd, message, isSidechain } = parsed(line);
    if (!['user', 'assistant'].includes(type) || isSidechain || !Array.isArray(message?.content)) continue;
    top ??= cwd;
    const folder = (cwd?.startsWith(`${top}/`) && relative(top, cwd)) || undefined;
    for (const block of message.content) {
      if (block.type === 'tool_use') pending.set(block.id, block);
      const call = block.type === 'tool_result' && pending.get(block.tool_use_id);
      if (call) calls.push(eventsOf(call, block).map((event) => ({ ...event, cwd, folder })));
    }
  }
  return calls;
}

/** Redaction leaves some published lines invalid. */
function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return {};
  }
}

function eventsOf({ name, input }, { content = '', is_error }) {
  if (FILE_TOOLS[name] && input.file_path)
    return [{ type: 'file', files: [input.file_path], access: FILE_TOOLS[name] }];
  if (name !== 'Bash' || !input.command) return [];
  const output = typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('\n');
  const exit_code = is_error ? /^Exit code (\d+)/.exec(output)?.[1] : 0;
  const after = { type: 'post_exec', command: input.command, exit_code: Number(exit_code), output };
  return [{ type: 'pre_exec', command: input.command }, ...(exit_code === undefined ? [] : [after])];
}
