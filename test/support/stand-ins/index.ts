// Stand-ins for all eleven hosts. Each runs what memhub installed, with the payloads that its host documents.
// A step is { prompt }, { command, tool? }, { edit } with a path, or { compact }. Its result has `system`, the text that lasts for the session;
// `added`, the text that the step adds; `blocked`, a reason; and `notice`, for the user.
import { randomUUID } from 'node:crypto';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { PROGRAMS } from '../programs.ts';

const sh = (command) => ['/bin/sh', '-c', command];

async function replyOf(user, argv, options, codes = [0]) {
  const { code, stdout } = await user.exec(argv, options);
  expect(codes).toContain(code);
  return { code, ...JSON.parse(stdout || '{}') };
}

/** `call` runs the hook of a moment, if the host has one, and gives { added, blocked, notice }. */
function commandHost(call) {
  return async (user, { steps, ...place }) => {
    const at = async (moment, step) => (await call(user, moment, { ...place, ...step })) ?? {};
    const results = [];
    let start = await at('start', { source: 'startup' });
    for (const step of steps) {
      if (step.compact) start = await at('compact', { source: 'compact' });
      const first = step.compact ? {} : await at(step.prompt ? 'prompt' : 'before', step);
      const second = (step.command || step.edit) && !first.blocked ? await at('after', step) : {};
      const notice = (results.length === 0 && start.notice) || first.notice;
      results.push({
        system: start.added,
        added: (first.added ?? '') + (second.added ?? ''),
        blocked: first.blocked,
        notice,
      });
    }
    return results;
  };
}

const matching = (hooks, tool) => hooks?.findLast(({ matcher = '' }) => new RegExp(matcher).test(tool));
const patchOf = (path) => `*** Begin Patch\n*** Update File: ${path}\n@@\n-a\n+b\n*** End Patch`;

function claudeLike(eventsIn, names, shellTool, editTool) {
  return commandHost(
    async (user, moment, { session, cwd, source, prompt, command, edit, tool = edit ? editTool : shellTool }) => {
      // As a hook whose matcher the user has widened would, the shell's gets every other tool.
      const group = matching(eventsIn(user)[names[moment]], edit ? tool : shellTool);
      if (!group) return undefined;
      const [handler] = group.hooks;
      const payload = { hook_event_name: names[moment], session_id: session, cwd, source, prompt, trigger: 'manual' };
      const tool_input = tool === 'apply_patch' ? { command: patchOf(edit) } : { command, file_path: edit };
      const input = JSON.stringify({ ...payload, ...((command || edit) && { tool_name: tool, tool_input }) });
      const argv = handler.type === 'process' ? [handler.command, ...handler.args] : sh(handler.command);
      const { hookSpecificOutput: output, reason, systemMessage } = await replyOf(user, argv, { input, cwd });
      if (output) expect(output.hookEventName).toBe(names[moment]);
      return {
        added: output?.additionalContext,
        blocked: output?.permissionDecisionReason ?? reason,
        notice: systemMessage,
      };
    },
  );
}

const CLAUDE = {
  start: 'SessionStart',
  compact: 'SessionStart',
  prompt: 'UserPromptSubmit',
  before: 'PreToolUse',
  after: 'PostToolUse',
};
const GEMINI = { compact: 'PreCompress', prompt: 'BeforeAgent', before: 'BeforeTool', after: 'AfterTool' };
const COPILOT = {
  start: 'sessionStart',
  compact: 'preCompact',
  prompt: 'userPromptSubmitted',
  before: 'preToolUse',
  after: 'postToolUse',
};
const CURSOR = {
  start: 'sessionStart',
  compact: 'preCompact',
  prompt: 'beforeSubmitPrompt',
  before: 'beforeShellExecution',
  after: 'postToolUse',
};

export const cursorPayload = (hook_event_name, { session = 'one', cwd, ...fields }) =>
  JSON.stringify({
    hook_event_name,
    conversation_id: session,
    generation_id: randomUUID(),
    cursor_version: '3.27.0',
    workspace_roots: [cwd],
    ...fields,
  });

const cursor = commandHost(
  async (user, moment, { session, cwd, prompt, command, edit, tool = edit ? 'Write' : 'Shell' }) => {
    const handler = matching(user.readJson('.cursor/hooks.json').hooks[CURSOR[moment]], tool);
    if (!handler || (moment === 'before' && tool !== 'Shell')) return undefined;
    const fields =
      moment === 'after' ? { tool_name: tool, tool_input: { command, file_path: edit } } : { prompt, command };
    // The terminal agent passes its payload in this way.
    const argv = sh(`${handler.command} <<'EOF'\n${cursorPayload(CURSOR[moment], { session, cwd, ...fields })}\nEOF`);
    const { code, stdout } = await user.exec(argv, { cwd: user.path('.cursor') });
    const reply = JSON.parse(stdout);
    expect([code, reply.permission]).toEqual(reply.agent_message ? [2, 'deny'] : [0, undefined]);
    return { added: reply.additional_context, blocked: reply.agent_message, notice: reply.additional_context };
  },
);

const copilot = commandHost(
  async (user, moment, { session, cwd, source, prompt, command, edit, tool = edit ? 'edit' : 'bash' }) => {
    const [handler] = user.readJson('.copilot/hooks/memhub.json').hooks[COPILOT[moment]] ?? [];
    if (!handler) return undefined;
    const payload = { sessionId: session, timestamp: 1, cwd, source: source && 'new', prompt };
    const input = JSON.stringify({
      ...payload,
      ...((command || edit) && { toolName: tool, toolArgs: { command, path: edit } }),
    });
    const reply = await replyOf(user, sh(handler.bash), { input, cwd });
    return { added: reply.additionalContext, blocked: reply.permissionDecisionReason, notice: reply.additionalContext };
  },
);

async function played(user, argv, { env, ...script }) {
  const { code, stdout, stderr } = await user.exec(argv, { input: JSON.stringify(script), cwd: user.tmp, env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return JSON.parse(stdout);
}

const pluginHost = (id, file) => (user, script) => {
  // Alone in a folder, so that it can lean on no other file.
  const copy = join(user.tmp, `${id}.mjs`);
  copyFileSync(user.path(file), copy);
  return played(user, [process.execPath, join(import.meta.dirname, 'plugin-host.mjs'), id, copy], script);
};

const STAND_INS = {
  codex: claudeLike((user) => user.readJson('.codex/hooks.json').hooks, CLAUDE, 'Bash', 'apply_patch'),
  claude: claudeLike((user) => user.readJson('.claude/settings.json').hooks, CLAUDE, 'Bash', 'Edit'),
  zcode: claudeLike((user) => user.readJson('.zcode/cli/config.json').hooks.events, CLAUDE, 'Bash', 'Edit'),
  gemini: claudeLike((user) => user.readJson('.gemini/settings.json').hooks, GEMINI, 'run_shell_command', 'replace'),
  cursor,
  copilot,
  opencode: pluginHost('opencode', '.config/opencode/plugins/memhub.js'),
  pi: pluginHost('pi', '.pi/agent/extensions/memhub.js'),
  openclaw: pluginHost('openclaw', '.openclaw/extensions/memhub/index.js'),
  dsh: pluginHost('dsh', '.dsh/memhub.mjs'),
  hermes: (user, script) =>
    played(
      user,
      [PROGRAMS.python3, join(import.meta.dirname, 'hermes.py'), user.path('.hermes/plugins/memhub/__init__.py')],
      script,
    ),
};

/** Plays one session of a host, and gives a result for each step. */
export function playSession(user, id, steps, options) {
  return STAND_INS[id](user, { session: randomUUID(), cwd: user.cwd, steps, ...options });
}
