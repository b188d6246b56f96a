// Written by memhub; `memhub install` replaces this file. It forwards OpenClaw's events to memhub.
import { resolve } from 'node:path';
import { answerIn, bootOf, endTurn, forgetBoot, guarded, objectionTo, outcomeOf, recallOf, send } from '../bridge.js';

// OpenClaw keeps MCP tools out of the model's list until it asks for them.
const TOOLS =
  'The memhub tools are memhub__search, memhub__get, memhub__memorize and memhub__handoff. ' +
  'If they are not listed, find them with tool_search. ' +
  "Your workspace is none of the user's projects: search with all: true, and save with scope: global.";

/** Other people read what the agent says there. */
const SHARED_CHAT = /:(group|channel):/;

function register(api) {
  const tell = (notice) => api.logger.warn(notice);
  // Only a prompt's context names the workspace.
  const workspaces = new Map();
  const on = (name, handler) =>
    api.on(
      name,
      guarded((event, ctx) => {
        if (ctx.workspaceDir) workspaces.set(ctx.agentId, ctx.workspaceDir);
        return handler(event, { session_id: ctx.sessionId, cwd: workspaces.get(ctx.agentId) }, ctx);
      }),
    );

  on('before_prompt_build', async ({ currentUserMessage, prompt }, session, { sessionKey = '', inputProvenance }) => {
    if (SHARED_CHAT.test(sessionKey)) return undefined;
    const isFromUser = (inputProvenance?.kind ?? 'external_user') === 'external_user';
    const fields = { prompt: currentUserMessage ?? prompt, transient: true };
    const prependContext = isFromUser ? await recallOf(session, fields, tell) : undefined;
    const boot = await bootOf(session, tell);
    return { prependContext, appendSystemContext: boot && `${boot}\n${TOOLS}` };
  });

  on('before_tool_call', async ({ toolName, params }, session) => {
    if (toolName !== 'exec') return undefined;
    // A repository's rules hold where the command runs.
    const cwd = params.workdir ? resolve(session.cwd ?? '', params.workdir) : session.cwd;
    const blockReason = await objectionTo({ ...session, cwd }, params.command);
    return blockReason ? { block: true, blockReason } : undefined;
  });

  on('after_tool_call', async ({ toolName, params, result }, session) => {
    if (toolName !== 'exec') return;
    const { exitCode, aggregated } = result?.details ?? {};
    // OpenClaw's own last line would be taken for the error.
    const output = aggregated?.replace(/\(Command exited with code \d+\)$/, '');
    await send({ type: 'post_exec', ...session, command: params.command, ...outcomeOf(exitCode, output) });
  });
  on('after_compaction', (_, session) => forgetBoot(session));
  on('agent_end', ({ messages }, session) => endTurn(session, answerIn(messages)));
  on('session_end', async (_, session) => void (await send({ type: 'session_end', ...session })));
}

export default { id: 'memhub', name: 'memhub', register };
