// Loads memhub's plugin as its host would, and plays one session: plugin-host.mjs HOST FILE, with the steps on stdin.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const [host, file] = process.argv.slice(2);
const { session, cwd, steps, config, chat, requester } = JSON.parse(readFileSync(0, 'utf8'));
const plugin = await import(pathToFileURL(file));
const [handlers, notices] = [{}, []];
const on = (name, handler) => (handlers[name] = handler);
const tell = (notice) => notices.push(notice);

/** Each gives `prompt` (the system text and the added text), `before` (a reason to block), `after` and `compact`. */
const HOSTS = {
  async opencode() {
    const client = { tui: { showToast: async ({ body }) => tell(body.message) } };
    Object.assign(handlers, await plugin.default.server({ directory: cwd, client }));
    const sessionID = session;
    return {
      async prompt(text) {
        const [parts, system] = [[{ id: 'prt_1', type: 'text', text }], []];
        await handlers['chat.message']({ sessionID }, { message: { id: 'msg_1' }, parts });
        await handlers['experimental.chat.system.transform']({ sessionID }, { system });
        return [system.join(), parts[1]?.text];
      },
      before: (tool = 'bash', args) =>
        handlers['tool.execute.before']({ tool, sessionID }, { args }).catch((error) => error.message),
      async after(tool = 'bash', args) {
        const result = { output: '', metadata: { exit: 0 } };
        await handlers['tool.execute.after']({ tool, sessionID, args }, result);
        return result.output;
      },
      compact: () => handlers.event({ event: { type: 'session.compacted', properties: { sessionID } } }),
    };
  },

  pi() {
    plugin.default({ on });
    const emit = (name, event) =>
      handlers[name](event, { cwd, sessionManager: { getSessionId: () => session }, ui: { notify: tell } });
    return {
      async prompt(prompt) {
        const result = await emit('before_agent_start', { prompt, systemPrompt: '' });
        return [result?.systemPrompt, result?.message?.content];
      },
      before: async (toolName = 'bash', input) => (await emit('tool_call', { toolName, input }))?.reason,
      after: async (toolName = 'bash', input) =>
        (await emit('tool_result', { toolName, input, content: [] }))?.content[0].text,
      compact: () => emit('session_compact', {}),
    };
  },

  openclaw() {
    const registerAgentToolResultMiddleware = (handler) => on('middleware', handler);
    plugin.default.register({
      on,
      registerAgentToolResultMiddleware,
      logger: { warn: tell },
      runtime: { config: { current: () => config } },
    });
    const ctx = { agentId: 'main', runId: 'run', sessionId: session, sessionKey: `agent:main:${session}` };
    return {
      async prompt(prompt) {
        const result = await handlers.before_prompt_build({ prompt }, { ...ctx, ...chat, workspaceDir: cwd });
        return [result?.appendSystemContext, result?.prependContext];
      },
      async before(toolName = 'exec', params) {
        // An MCP tool is called from inside this one, and only this one's hook is told who asked.
        await handlers.before_tool_call({ toolName: 'tool_call', params: {} }, { ...ctx, requester });
        return (await handlers.before_tool_call({ toolName, params }, ctx))?.blockReason;
      },
      after: async (toolName = 'exec', args) =>
        (await handlers.middleware({ toolName, args, result: { content: [] } }, ctx))?.result.content[0].text,
      compact: () => handlers.after_compaction({}, ctx),
    };
  },

  dsh() {
    plugin.apply({ on, logger: { warn: tell } });
    const agent = { session: { header: { id: session, cwd } } };
    return {
      async prompt(text) {
        const messages = [{ source: { kind: 'user' }, content: [{ type: 'text', text }] }];
        const step = await handlers['agent/pre-step']({ agent, messages }, async () => ({ kind: 'enter', messages }));
        return ['', step.messages[1]?.content[0].text];
      },
      before: async (name = 'bash', args) =>
        (await handlers['tools/pre-execute']({ name, agent, arguments: args }, async () => ({ kind: 'allow' }))).reason,
      async after(name = 'bash', args) {
        const decision = await handlers['tools/post-execute']({ name, agent, arguments: args }, {}, async () => ({
          kind: 'accept',
        }));
        return decision.additionalContexts?.[0].content[0].text;
      },
      compact: () => handlers['session/event'](agent.session, { type: 'compaction/summary' }),
    };
  },
};

const agent = await HOSTS[host]();
const results = [];
for (const { prompt, command, tool, edit, compact } of steps) {
  const [system, added] = prompt ? await agent.prompt(prompt) : [];
  const blocked = command && (await agent.before(tool, { command }));
  const warning = command && !blocked && (await agent.after(tool, { command }));
  const note = edit && (await agent.after('edit', { path: edit }));
  if (compact) await agent.compact();
  results.push({ system, added: added || warning || note || '', blocked, notice: notices.splice(0).join() });
}
console.log(JSON.stringify(results));
