// Written by memhub; `memhub install` replaces this file. It forwards Pi's events to memhub.
import {
  answerIn,
  bootOf,
  contextOf,
  endTurn,
  forgetBoot,
  guarded,
  objectionTo,
  outcomeOf,
  recallOf,
  send,
  textOf,
} from '../bridge.js';

const SHELL_TOOLS = ['bash', 'powershell'];

/** A command that timed out or was aborted is an error too, and ends with another line. */
function outcomeIn(content, isError) {
  if (!isError) return outcomeOf(0);
  const end = /Command exited with code (\d+)$/.exec(textOf(content));
  return end && outcomeOf(Number(end[1]), end.input.slice(0, end.index));
}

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

  on('tool_result', async ({ toolName, input, content, isError }, session) => {
    if (!SHELL_TOOLS.includes(toolName)) return undefined;
    const ran = { command: input.command, ...outcomeIn(content, isError) };
    const text = await contextOf({ type: 'post_exec', ...session, ...ran });
    return text ? { content: [...content, { type: 'text', text }] } : undefined;
  });

  on('session_compact', (_, session) => forgetBoot(session));
  on('agent_end', ({ messages }, session) => endTurn(session, answerIn(messages)));
  on('session_shutdown', async (_, session) => void (await send({ type: 'session_end', ...session })));
}
