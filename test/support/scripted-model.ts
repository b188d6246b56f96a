// A model that follows a script. It speaks the Responses, Messages, Chat Completions and Gemini APIs.
// A step is { text }, { shell }, { read } or { write } with a path, { delegate } with subagents' tasks, or { tool, input }
// for one of memhub's MCP tools; after the last it says "done". { status } fails with that HTTP status, and { hangs } never answers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

function responsesEvents(step, n) {
  const call = (name, input, extra) => ({
    type: 'function_call',
    call_id: `call_${n}`,
    name,
    arguments: JSON.stringify(input),
    ...extra,
  });
  let item = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: step.text }] };
  if (step.shell) item = call('exec_command', { cmd: step.shell });
  // Models of Codex's catalog run a command from a script.
  if (step.shell && step.inScript) {
    const input = `text(await tools.exec_command(${JSON.stringify({ cmd: step.shell })}))`;
    item = { type: 'custom_tool_call', call_id: `call_${n}`, name: 'exec', input };
  }
  if (step.write) {
    const patch = `*** Begin Patch\n*** Add File: ${step.write}\n+new\n*** End Patch\n`;
    item = {
      type: 'custom_tool_call',
      call_id: `call_${n}`,
      name: 'exec',
      input: `text(await tools.apply_patch(${JSON.stringify(patch)}))`,
    };
  }
  if (step.delegate) {
    const [message] = step.delegate;
    const task = { task_name: message.replaceAll(' ', '_'), message, fork_turns: 'none' };
    item = call('spawn_agent', task, { namespace: 'collaboration' });
  }
  if (step.tool) item = call(step.tool, step.input, { namespace: 'mcp__memhub' });
  // Reporting many tokens makes the host compact its context.
  const usage = { input_tokens: step.tokens ?? 10, output_tokens: 1, total_tokens: (step.tokens ?? 10) + 1 };
  return [
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: `resp_${n}`, usage } },
  ];
}

function claudeCallsFor({ shell, read, write, delegate, tool, input }) {
  if (shell) return [['Bash', { command: shell }]];
  if (read) return [['Read', { file_path: read }]];
  if (write) return [['Write', { file_path: write, content: 'new' }]];
  if (delegate) return delegate.map((prompt) => ['Agent', { description: 'A test', prompt, run_in_background: false }]);
  return tool ? [[`mcp__memhub__${tool}`, input]] : [];
}

function messagesEvents(step, n, { model }) {
  const calls = claudeCallsFor(step).map(([name, input], index) => [
    { type: 'tool_use', id: `toolu_${n}_${index}`, name, input: {} },
    { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  ]);
  const text = [
    { type: 'text', text: '' },
    { type: 'text_delta', text: step.text },
  ];
  const message = {
    id: `msg_${n}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    usage: { input_tokens: 10, output_tokens: 0 },
  };
  return [
    { type: 'message_start', message },
    ...(calls.length > 0 ? calls : [text]).flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: calls[0] ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ];
}

/** A call with the arguments that the tool's schema asks for. `subject` is its path or its prompt. */
function fittedCall(tools, pattern, subject) {
  const { name, parameters, parametersJsonSchema } = tools.find((tool) => pattern.test(tool.name));
  const valueOf = (key) => {
    if (/path|prompt/i.test(key)) return subject;
    return { agent: 'general', subagent_type: 'general', agent_type: 'general-purpose' }[key] ?? 'new';
  };
  const { required, properties } = parameters ?? parametersJsonSchema;
  const args = Object.fromEntries(required.map((key) => [key, valueOf(key)]));
  return { name, args: properties.run_in_background ? { ...args, run_in_background: false } : args };
}

/** The call for a step, among tools that each host names in its own way. */
function callFor({ shell, read, write, delegate, tool, input }, tools) {
  const names = tools.map(({ name }) => name);
  if (read) return fittedCall(tools, /^(read|read_file|view)$/, read);
  if (write) return fittedCall(tools, /^(write|write_file|create)$/, write);
  if (delegate) return fittedCall(tools, /^(task|subagent)$/, delegate[0]);
  if (shell) {
    const name = names.find((one) => /^(bash|shell|terminal|exec|run_shell_command)$/.test(one));
    return { name, args: { command: shell, ...(name !== 'exec' && { description: 'A test' }) } };
  }
  const name = names.find((one) => new RegExp(`memhub[-_]+${tool}$`).test(one));
  // OpenClaw offers MCP tools only through a tool of its own.
  return tool && (name ? { name, args: input } : { name: 'tool_call', args: { id: `memhub__${tool}`, args: input } });
}

function chatEvents(step, n, { model, tools = [] }) {
  const call = callFor(
    step,
    tools.map((tool) => tool.function ?? tool.custom),
  );
  const called = call && { name: call.name, arguments: JSON.stringify(call.args) };
  const delta = call
    ? { role: 'assistant', tool_calls: [{ index: 0, id: `call_${n}`, type: 'function', function: called }] }
    : { role: 'assistant', content: step.text };
  const chunk = (choice) => ({
    id: `chat_${n}`,
    object: 'chat.completion.chunk',
    created: 1,
    model,
    choices: [{ index: 0, ...choice }],
  });
  const usage = { prompt_tokens: step.tokens ?? 10, completion_tokens: 1, total_tokens: (step.tokens ?? 10) + 1 };
  return [chunk({ delta }), { ...chunk({ delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }), usage }, '[DONE]'];
}

function geminiEvents(step, _, { tools = [] }) {
  const functionCall = callFor(
    step,
    tools.flatMap((tool) => tool.functionDeclarations ?? []),
  );
  const content = { role: 'model', parts: [functionCall ? { functionCall } : { text: step.text }] };
  const usageMetadata = { promptTokenCount: step.tokens ?? 10, totalTokenCount: (step.tokens ?? 10) + 1 };
  return [{ candidates: [{ content, finishReason: 'STOP' }], usageMetadata }];
}

const APIS = {
  '/responses': responsesEvents,
  '/messages': messagesEvents,
  '/chat/completions': chatEvents,
  ':streamGenerateContent': geminiEvents,
  ':generateContent': geminiEvents,
};

export async function startModel(socketPath) {
  const model = { steps: [], requests: [] };
  let count = 0;
  const server = createServer(async (request, response) => {
    const [, eventsOf] = Object.entries(APIS).find(([end]) => request.url.split('?')[0].endsWith(end)) ?? [];
    if (request.method !== 'POST' || !eventsOf) return response.writeHead(404).end();
    const body = JSON.parse(await readText(request));
    // Requests for titles and summaries offer no tools, and must not use up a step. Codex lists its tools elsewhere.
    const hasNoTools = (body.tools ?? (eventsOf === responsesEvents ? undefined : []))?.length === 0;
    const isAside = hasNoTools && !JSON.stringify(body).includes('<memhub-learn>');
    if (!isAside) model.requests.push(body);
    const step = (!isAside && model.steps.shift()) || { text: 'done' };
    if (step.hangs) return;
    if (step.status) return response.writeHead(step.status).end('{"error":{"message":"Refused"}}');
    // Gemini asks for its summaries in one piece.
    if (request.url.endsWith(':generateContent'))
      return response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify(eventsOf(step, 0, body)[0]));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of eventsOf(step, ++count, body)) {
      const data = typeof event === 'string' ? event : JSON.stringify(event);
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`);
    }
    response.end();
  });
  await once(server.listen(socketPath), 'listening');
  return Object.assign(model, { close: () => server.close().closeAllConnections() });
}
