// Written by memhub; `memhub install` replaces this file. It forwards Pi's events to memhub.
import { bootOf, contextOf, forgetBoot, guarded, objectionTo, recallOf, send } from './bridge.js';

const SHELL_TOOLS = ['bash', 'powershell'];

export default function memhub(pi) {
  const sessionOf = (ctx) => ({ session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd });
  const on = (name, handler) =>
    pi.on(
      name,
      guarded((event, ctx) => handler(event, sessionOf(ctx), ctx)),
    );

  // A changed system prompt lasts one turn, so boot is added each time.
  on('before_agent_start', async ({ prompt, systemPrompt }, session, ctx) => {
    const content = await recallOf(session, { prompt }, (notice) => ctx.ui.notify(notice, 'warning'));
    const boot = await bootOf(session);
    return {
      ...(boot && { systemPrompt: `${systemPrompt}\n\n${boot}` }),
      ...(content && { message: { customType: 'memhub', content, display: false } }),
    };
  });

  on('tool_call', async ({ toolName, input }, session) => {
    const reason = SHELL_TOOLS.includes(toolName) && (await objectionTo(session, input.command));
    return reason ? { block: true, reason } : undefined;
  });

  on('tool_result', async ({ toolName, input, content }, session) => {
    const text =
      SHELL_TOOLS.includes(toolName) && (await contextOf({ type: 'post_exec', ...session, command: input.command }));
    return text ? { content: [...content, { type: 'text', text }] } : undefined;
  });

  on('session_compact', (_, session) => forgetBoot(session));
  on('agent_end', async (_, session) => void (await send({ type: 'stop', ...session })));
  on('session_shutdown', async (_, session) => void (await send({ type: 'session_end', ...session })));
}
