// Written by memhub; `memhub install` replaces this file. It forwards OpenClaw's events to memhub.
import { resolve } from 'node:path';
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

// OpenClaw keeps MCP tools out of the model's list until it asks for them.
const TOOLS =
  'The memhub tools are memhub__search, memhub__get, memhub__memorize and memhub__handoff. ' +
  'If they are not listed, find them with tool_search. ' +
  "Your workspace is none of the user's projects: search with all: true, and save with scope: global.";

const OWNER_ONLY =
  "memhub's memory is private. It works only in a direct chat with the owner, who is listed in commands.ownerAllowFrom.";
const MEMHUB_TOOL = /^(mcp__)?memhub__/i;
const MEMHUB_COMMAND = /\bmemhub\b/i;
/** Other people may read what the agent says in these sessions. */
const SHARED_SESSION = /:(group|channel|subagent|cron|hook):/;
const MAX_RUNS = 1000;

// OpenClaw loads this file several times, and takes the hooks from one copy and the middleware from another.
const { audiences, workspaces } = (globalThis[Symbol.for('memhub.openclaw')] ??= {
  /** Who each run answers. Only some of a run's events say so, and not the call of an MCP tool. */
  audiences: new Map(),
  /** Only a prompt's context names the workspace. */
  workspaces: new Map(),
});

/** Whether a person started this run, and only that person reads the answer. */
function isDirectChat(config, { sessionKey = '', trigger = 'user', inputProvenance, chatId, senderId, channel }) {
  if (SHARED_SESSION.test(sessionKey) || trigger !== 'user') return false;
  if ((inputProvenance?.kind ?? 'external_user') !== 'external_user') return false;
  // With these settings a group's messages go to the main session, so its key proves nothing.
  const mergesGroups = [config, ...(config.bindings ?? [])].some(
    ({ session }) => session?.groupScope === 'main' || session?.scope === 'global',
  );
  return !mergesGroups || channel === 'webchat' || chatId === senderId;
}

/**
 * OpenClaw tells who is the owner only after the prompt is built. Its hooks that come earlier would, merely by being
 * registered, turn off its recovery of turns after a restart. So this reads the settings that it goes by.
 */
function isOwner({ commands, gateway }, { channel, messageProvider, senderId }) {
  const service = channel ?? messageProvider;
  if (!service && !senderId) return true;
  // The terminal and the web page need the gateway's own credentials, unless several people sign in to it.
  if (service === 'webchat') return !gateway?.roles && gateway?.auth?.mode !== 'trusted-proxy';
  const names = senderId ? [senderId, `${service}:${senderId}`] : [];
  return (commands?.ownerAllowFrom ?? []).some((owner) => names.includes(String(owner).trim()));
}

/** A result of over 100 KB comes without its details. */
function execEvent({ command }, { content, details }) {
  const text = details?.aggregated ?? textOf(content) ?? '';
  // OpenClaw's own last line would be taken for the error.
  const end = /\(Command exited with code (\d+)\)$/.exec(text);
  return commandEvent(command, details?.exitCode ?? (end && Number(end[1])), text.slice(0, end?.index));
}

function register(api) {
  const tell = (text, level) => level === 'warning' && api.logger.warn(text);
  const inSession = (handler) =>
    guarded((event, ctx) => {
      if (ctx.workspaceDir) workspaces.set(ctx.agentId, ctx.workspaceDir);
      return handler(event, { session_id: ctx.sessionId, cwd: workspaces.get(ctx.agentId) }, ctx);
    });
  const on = (name, handler) => api.on(name, inSession(handler));

  const config = () => api.runtime?.config?.current?.() ?? api.config ?? {};
  const runOf = (ctx) => ctx.runId ?? ctx.sessionId;
  const setAudience = (ctx, audience) => {
    if (audiences.size >= MAX_RUNS) audiences.delete(audiences.keys().next().value);
    audiences.set(runOf(ctx), audience);
  };
  const isWithOwner = (ctx) => {
    const audience = audiences.get(runOf(ctx));
    return audience?.isDirect && audience.isOwner;
  };

  on('before_prompt_build', async ({ currentUserMessage, prompt }, session, ctx) => {
    setAudience(ctx, { isDirect: isDirectChat(config(), ctx), isOwner: isOwner(config(), ctx) });
    if (!isWithOwner(ctx)) return undefined;
    const prependContext = await recallOf(session, { prompt: currentUserMessage ?? prompt, transient: true }, tell);
    const boot = await bootOf(session, tell);
    return { prependContext, appendSystemContext: boot && `${boot}\n${TOOLS}` };
  });

  on('before_tool_call', async ({ toolName, params }, session, ctx) => {
    const { senderIsOwner } = ctx.requester ?? {};
    // Without access to conversations, the plugin has seen no prompt.
    const isDirect = audiences.get(runOf(ctx))?.isDirect ?? isDirectChat({}, ctx);
    if (senderIsOwner !== undefined) setAudience(ctx, { isDirect, isOwner: senderIsOwner });
    const usesMemhub = MEMHUB_TOOL.test(toolName) || (toolName === 'exec' && MEMHUB_COMMAND.test(params.command));
    if (usesMemhub && !isWithOwner(ctx)) return { block: true, blockReason: OWNER_ONLY };
    if (toolName !== 'exec') return undefined;
    // A repository's rules hold where the command runs.
    const cwd = params.workdir ? resolve(session.cwd ?? '', params.workdir) : session.cwd;
    const blockReason = await objectionTo({ ...session, cwd }, params.command);
    return blockReason ? { block: true, blockReason } : undefined;
  });

  // No hook can add to a tool's result.
  const afterTool = async ({ toolName, args, result }, session, ctx) => {
    if (!isWithOwner(ctx)) return undefined;
    const event = toolName === 'exec' ? execEvent(args, result) : fileEvent(toolName, args);
    // Where Codex runs the tools, a changed result does not reach the model.
    const text = event && (await contextOf({ ...event, ...session, transient: ctx.runtime === 'codex' }));
    return text ? { result: { ...result, content: [...result.content, { type: 'text', text }] } } : undefined;
  };
  api.registerAgentToolResultMiddleware?.(inSession(afterTool), { runtimes: ['openclaw', 'codex'] });

  on('after_compaction', (_, session) => forgetBoot(session));
  on('agent_end', async ({ messages }, session, ctx) => {
    if (isWithOwner(ctx)) await endTurn(session, answerIn(messages));
  });
  on('session_end', async (_, session) => void (await send({ type: 'session_end', ...session })));
}

export default { id: 'memhub', name: 'memhub', register };
