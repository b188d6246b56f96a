import { claudeDialect } from '../../agents/hooks/claude-dialect.ts';
import { withDetails } from '../../agents/hooks/payload.ts';
import type { Dialect, Payload } from '../../agents/host.ts';
import { HOSTS } from '../../agents/hosts/index.ts';
import { type HookState, inspectHook } from '../../agents/inspect.ts';
import { isDetected } from '../../agents/machine.ts';
import type { AgentEvent } from '../../client/agent-event.ts';
import { dispatchEvent } from '../../client/dispatch.ts';
import { withCanonicalKeys } from '../../client/json-file.ts';
import { resolveUserPath } from '../../client/paths.ts';
import { MemhubError, messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { HookEvent } from '../../protocol/hook-events.ts';
import { validate } from '../../protocol/validate.ts';
import { JSONC } from '../../system/config-files/jsonc.ts';
import { inFile } from '../../system/config-files/splice.ts';
import { readText } from '../../system/files.ts';
import { namedHosts } from '../agent-choice.ts';
import { defineCommand, type Group } from '../command.ts';
import { changesText, installInto, removeFrom } from '../host-changes.ts';
import { hookText } from '../text/hosts.ts';
import { AGENT, DRY_RUN } from '../options.ts';
import { usageError } from '../parse.ts';
import { readStdin } from '../stdin.ts';

const WORST_FIRST: HookState['status'][] = ['missing', 'registered_pending_runtime_verification', 'active'];
const EXAMPLE = `memhub hook run --event '{"type":"prompt","prompt":"how do we deploy?"}'`;

const install = defineCommand({
  purpose: 'Add only the hooks.',
  args: { ...AGENT, ...DRY_RUN },
  examples: ['memhub hook install --agent codex'],
  run: ({ args, list, ...session }) =>
    installInto(list('agent'), { parts: ['hook'], dryRun: args['dry-run'] }, session),
  text: changesText,
});

const uninstall = defineCommand({
  purpose: 'Remove only the hooks.',
  args: { ...AGENT, ...DRY_RUN },
  examples: ['memhub hook uninstall --agent codex'],
  run: async ({ args, list }) => removeFrom(list('agent'), { parts: ['hook'], dryRun: args['dry-run'] }),
  text: changesText,
});

const doctor = defineCommand({
  purpose: 'Show whether the hooks are missing, registered, or active: run by the agent itself.',
  args: AGENT,
  examples: ['memhub hook doctor'],
  async run({ list }) {
    const hosts = namedHosts(list('agent')) ?? HOSTS.filter(isDetected);
    const agents = await Promise.all(hosts.map((host) => inspectHook(host, { askHost: true })));
    const worst = agents.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status))[0];
    return { status: worst?.status ?? 'missing', blocking_reason: worst?.blocking_reason, agents };
  },
  text: ({ agents }) => agents.map(hookText).join('\n') || 'No agent was found on this machine.',
});

const run = defineCommand({
  purpose: 'Dispatch one event and print the reply. This never makes a hook active.',
  args: {
    event: {
      type: 'string',
      valueHint: 'JSON',
      description: "An event, or an agent's own payload (default: standard input)",
    },
    'event-file': { type: 'string', valueHint: 'FILE', description: 'Read it from this file' },
    agent: { ...AGENT.agent, valueHint: 'NAME', description: 'The agent that it is from' },
  },
  examples: [EXAMPLE, `memhub hook run --event '{"type":"pre_exec","command":"git push --force"}'`],
  async run({ args, list, caller }) {
    const [host] = namedHosts(list('agent')) ?? [];
    const payload = parseEvent(args.event ?? (await readEvent(args['event-file'])));
    const event =
      'hook_event_name' in payload ? eventIn(payload, host?.dialect ?? claudeDialect) : checkedEvent(payload);
    return event
      ? dispatchEvent({ ...event, agent: event.agent ?? host?.id }, caller, performance.now())
      : { decision: 'allow' };
  },
  text: (answer) => JSON.stringify(answer, null, 2),
});

export const command: Group = {
  purpose: 'Hooks bring memory into each session and prompt, and apply rules to shell commands.',
  commands: { install, uninstall, doctor, run },
};

async function readEvent(file: string | undefined): Promise<string> {
  if (!file) return process.stdin.isTTY ? '' : readStdin(LIMITS.hookPayloadBytes);
  const text = readText(resolveUserPath(file));
  if (text === undefined) throw new MemhubError('not_found', `There is no file ${file}.`, 'Check the path.');
  return text;
}

function eventIn(payload: Payload, dialect: Dialect): AgentEvent | undefined {
  const event = dialect.toEvent(payload);
  return event && withDetails(dialect, event, payload);
}

function checkedEvent(payload: object): HookEvent {
  try {
    return validate(HookEvent, withCanonicalKeys(payload));
  } catch (error) {
    throw new MemhubError('invalid_input', `That is not a valid event. ${messageOf(error)}`, `For example: ${EXAMPLE}`);
  }
}

function parseEvent(text: string): Record<string, unknown> {
  if (text.trim() === '') throw usageError('No event was given.', `For example: ${EXAMPLE}`);
  try {
    return { ...inFile('The event', () => JSONC.get(text.trim()) as object) };
  } catch (error) {
    throw usageError(`${messageOf(error)}. It is not valid JSON.`, `For example: ${EXAMPLE}`);
  }
}
