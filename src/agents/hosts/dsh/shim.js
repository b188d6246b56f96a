// Written by memhub; `memhub install` replaces this file. It forwards dsh's events to memhub.
import { commandEvent, contextOf, endTurn, fileEvent, guarded, objectionTo, send, textOf } from '../bridge.js';

const SHELL_TOOLS = ['bash', 'pwsh'];

const sessionOf = (session) => ({ session_id: session?.header.id, cwd: session?.header.cwd });
const messageOf = (text) => ({
  id: crypto.randomUUID(),
  role: 'user',
  source: { kind: 'plugin', plugin: 'memhub' },
  content: [{ type: 'text', text }],
});

export const name = 'memhub';

export function apply(ctx) {
  const tell = (text, level) => level === 'warning' && ctx.logger.warn(text);
  // `next` stays outside the guard: its errors are dsh's own, and must reach it.
  const amend = (event, handler) =>
    ctx.on(event, async (...args) => {
      const usual = await args.at(-1)();
      return (await guarded(handler)(args[0], usual, args[1])) || usual;
    });

  // Text from the session's start can miss the first request, so boot comes with the first prompt.
  amend('agent/pre-step', async ({ agent, messages }, step) => {
    const typed = messages.filter((message) => message.source?.kind === 'user');
    if (step.kind !== 'enter' || typed.length === 0) return undefined;
    const prompt = typed.flatMap((message) => message.content.map((block) => block.text ?? '')).join('\n');
    const event = { type: 'prompt', ...sessionOf(agent.session), prompt, with_boot: 'once' };
    const text = await contextOf(event, tell);
    return text && { ...step, messages: [...step.messages, messageOf(text)] };
  });

  amend('tools/pre-execute', async (call) => {
    const reason =
      SHELL_TOOLS.includes(call.name) && (await objectionTo(sessionOf(call.agent?.session), call.arguments.command));
    return reason && { kind: 'deny', reason };
  });

  amend('tools/post-execute', async (call, decision, result) => {
    const { exitCode, stdout, stderr } = result?.value ?? {};
    const event = SHELL_TOOLS.includes(call.name)
      ? commandEvent(call.arguments.command, exitCode, [stdout?.text, stderr?.text].join('\n'))
      : fileEvent(call.name, call.arguments);
    const text = event && (await contextOf({ ...event, ...sessionOf(call.agent?.session) }));
    return text && { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), messageOf(text)] };
  });

  // The event that ends a turn does not say what was said in it.
  const lastMessages = new WeakMap();
  ctx.on(
    'session/event',
    guarded(async (session, { type, data }) => {
      if (type === 'turn/start') lastMessages.delete(session);
      if (type === 'assistant/message') lastMessages.set(session, textOf(data.message.content));
      if (type === 'turn/end') await endTurn(sessionOf(session), lastMessages.get(session));
      if (type === 'compaction/summary')
        await send({ type: 'session_start', ...sessionOf(session), source: 'compact', transient: true });
    }),
  );
}
