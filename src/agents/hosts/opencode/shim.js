// Written by memhub; `memhub install` replaces this file. It forwards OpenCode's events to memhub.
import {
  bootOf,
  commandEvent,
  contextOf,
  endTurn,
  fileEvent,
  forgetBoot,
  guarded,
  objectionTo,
  recallOf,
} from '../bridge.js';

/** OpenCode 1 calls this. */
async function server({ directory, client }) {
  const session = (id) => ({ session_id: id, cwd: directory });
  const tell = (message, variant) => void client.tui.showToast({ body: { message, variant } }).catch(() => {});
  const objection = guarded(
    ({ tool, sessionID }, { args }) => tool === 'bash' && objectionTo(session(sessionID), args.command),
  );
  // The event that ends a turn does not say what was said in it.
  const lastMessages = new Map();

  return {
    'experimental.chat.system.transform': guarded(async ({ sessionID }, { system }) => {
      const boot = sessionID && (await bootOf(session(sessionID), tell));
      // Some models refuse a second system message.
      if (boot) system.push([system.pop(), boot].filter(Boolean).join('\n\n'));
    }),

    'chat.message': guarded(async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === 'text' && !part.synthetic);
      const text = await recallOf(session(sessionID), { prompt: typed.map((part) => part.text).join('\n') }, tell);
      // Parts are shown in the order of their ids.
      const id = `${parts.at(-1).id}m`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true });
    }),

    // Throwing is how a plugin blocks a tool.
    'tool.execute.before': async (call, output) => {
      const reason = await objection(call, output);
      if (reason) throw new Error(reason);
    },

    'tool.execute.after': guarded(async ({ tool, sessionID, args }, result) => {
      const { exit, outputPath } = result.metadata ?? {};
      const event =
        tool === 'bash' ? commandEvent(args.command, exit, result.output, outputPath) : fileEvent(tool, args);
      const text = event && (await contextOf({ ...event, ...session(sessionID) }, tell));
      if (text) result.output += `\n\n${text}`;
    }),

    'experimental.text.complete': guarded(({ sessionID }, { text }) => void lastMessages.set(sessionID, text)),

    event: guarded(async ({ event: { type, properties } }) => {
      if (type === 'session.compacted') forgetBoot(session(properties.sessionID));
      if (type !== 'session.idle') return;
      const lastMessage = lastMessages.get(properties.sessionID);
      lastMessages.delete(properties.sessionID);
      await endTurn(session(properties.sessionID), lastMessage);
    }),
  };
}

/** OpenCode 2 calls this, once for each folder that its service has open. */
async function setup(ctx) {
  const session = (id) => ({ session_id: id, cwd: ctx.location.directory });
  const objection = guarded(
    ({ tool, sessionID, input }) => tool === 'shell' && objectionTo(session(sessionID), input.command),
  );
  // Events come from every folder. These are this folder's running turns, each with the last thing said in it.
  const turns = new Map();

  await ctx.session.hook(
    'prompt',
    guarded(async (event) => {
      // A plugin cannot show a message, so the model gets the notice.
      const notices = [];
      const tell = (text, level) => level === 'warning' && notices.push(text);
      const recalled = await recallOf(session(event.sessionID), { prompt: event.prompt.text }, tell);
      const memhub = [recalled, ...notices].filter(Boolean).join('\n\n');
      // Metadata is stored with the prompt, and is not shown as if the user had typed it.
      if (memhub) event.metadata = { ...event.metadata, memhub };
    }),
  );

  await ctx.session.hook(
    'context',
    guarded(async (request) => {
      turns.set(request.sessionID, undefined);
      const boot = await bootOf(session(request.sessionID));
      if (boot) request.system.push({ type: 'text', text: boot });
      request.messages = request.messages.map((message) => withText(message, message.metadata?.memhub));
    }),
  );

  await ctx.tool.hook('execute.before', async (call) => {
    const reason = await objection(call);
    if (reason) throw new Error(reason);
  });

  await ctx.tool.hook(
    'execute.after',
    guarded(async (call) => {
      if (call.status !== 'completed') return;
      const event = call.tool === 'shell' ? shellEvent(call) : fileEvent(call.tool, call.input);
      const text = event && (await contextOf({ ...event, ...session(call.sessionID) }));
      if (text) call.result = withText(call.result, text);
    }),
  );

  // By default a server's tools are offered only inside the scripting tool.
  await ctx.mcp.transform((servers) => servers.update('memhub', (entry) => void (entry.codemode ??= false)));

  const onEvent = guarded(async ({ type, data: { sessionID, text } }) => {
    if (type === 'session.compaction.ended') forgetBoot(session(sessionID));
    if (!turns.has(sessionID)) return;
    if (type === 'session.text.ended') turns.set(sessionID, text);
    if (!/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) return;
    const lastMessage = turns.get(sessionID);
    turns.delete(sessionID);
    await endTurn(session(sessionID), lastMessage);
  });
  const unloaded = new AbortController();
  void guarded(async () => {
    for await (const event of ctx.event.subscribe({ signal: unloaded.signal })) void onEvent(event);
  })();
  return () => unloaded.abort();
}

function shellEvent({ input, result }) {
  const { exit, output, truncated } = result.output ?? {};
  const file = truncated ? /; full output saved to (.+)\]$/.exec(output)?.[1] : undefined;
  return commandEvent(input.command, exit, output, file);
}

function withText(holder, text) {
  if (!text) return holder;
  const content = typeof holder.content === 'string' ? [{ type: 'text', text: holder.content }] : holder.content;
  return { ...holder, content: [...content, { type: 'text', text }] };
}

export default { id: 'memhub', server, setup };
