// Written by memhub; `memhub install` replaces this file. It forwards Pi's events to memhub.
import {
  answerIn,
  bootOf,
  commandEvent,
  contextOf,
  endTurn,
  fileEvent,
  forgetBoot,
  guarded,
  objectionTo,
  recallOf,
  send,
  textOf,
} from '../bridge.js';

const SHELL_TOOLS = ['bash', 'powershell'];

/** A command that timed out or was aborted is an error too, and ends with another line. */
function commandEventOf({ input, content, details, isError }) {
  const text = textOf(content);
  const end = isError ? /Command exited with code (\d+)$/.exec(text) : undefined;
  const exitCode = isError ? end && Number(end[1]) : 0;
  return commandEvent(input.command, exitCode, text.slice(0, end?.index), details?.fullOutputPath);
}

export default function memhub(pi) {
  const sessionOf = (ctx) => ({ session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd });
  const tellIn = (ctx) => (text, level) => ctx.ui.notify(text, level);
  const on = (name, handler) =>
    pi.on(
      name,
      guarded((event, ctx) => handler(event, sessionOf(ctx), ctx)),
    );

  // A changed system prompt lasts one turn, so boot is added each time.
  on('before_agent_start', async ({ prompt, systemPrompt }, session, ctx) => {
    const content = await recallOf(session, { prompt }, tellIn(ctx));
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

  on('tool_result', async (result, session, ctx) => {
    const { toolName, input, content } = result;
    const event = SHELL_TOOLS.includes(toolName) ? commandEventOf(result) : fileEvent(toolName, input);
    const text = event && (await contextOf({ ...event, ...session }, tellIn(ctx)));
    return text ? { content: [...content, { type: 'text', text }] } : undefined;
  });

  on('session_compact', (_, session) => forgetBoot(session));
  on('agent_end', ({ messages }, session) => endTurn(session, answerIn(messages)));
  on('session_shutdown', async (_, session) => void (await send({ type: 'session_end', ...session })));
}
