// Records as Claude Code writes them into a transcript. Plain JavaScript, so that a benchmark can use it.
let calls = 0;

export const user = (content, fields) => ({ type: 'user', message: { role: 'user', content }, ...fields });
export const assistant = (content, model = 'claude-opus') => ({
  type: 'assistant',
  message: {
    model,
    role: 'assistant',
    content: typeof content === 'string' ? [{ type: 'text', text: content }] : content,
  },
});

export function tool(name, input, content = '', { is_error = false, ...toolUseResult } = {}) {
  const id = `toolu_${++calls}`;
  return [
    assistant([{ type: 'tool_use', id, name, input }]),
    user([{ tool_use_id: id, type: 'tool_result', content, is_error }], { toolUseResult }),
  ];
}

export const shell = (command, output = '', code = 0) =>
  tool('Bash', { command }, code ? `Exit code ${code}\n${output}` : output, { is_error: code > 0 });
export const edit = (file_path) => tool('Edit', { file_path, old_string: 'a', new_string: 'b' }, 'Updated.');

/** `setting` goes into each record that does not say otherwise. */
export function linesOf(records, setting) {
  const common = { isSidechain: false, gitBranch: 'main', timestamp: new Date().toISOString(), ...setting };
  return records
    .flat()
    .map((record) => `${typeof record === 'string' ? record : JSON.stringify({ ...common, ...record })}\n`)
    .join('');
}
