// Reads a host's files to tell how much of memhub is installed in it.
import { existsSync } from 'node:fs';
import { homePath } from '../client/paths.ts';
import { describeError } from '../protocol/errors.ts';
import type { Edit } from './edits/edit.ts';
import { isChange, planInstall, planRemoval } from './edits/planner.ts';
import type { HookObstacle, Host, Part } from './host.ts';
import { chosenParts, isVerified } from './install-state.ts';
import { isDetected, programOf, thisMachine } from './machine.ts';

/** Permissions are optional, so a host counts as fully installed without them. */
const NEEDED_PARTS = ['hook', 'mcp', 'skill', 'policy'] as const satisfies Part[];

export type InstallState = 'installed' | 'partial' | 'missing';

export interface PendingHooks {
  reason: 'awaiting_trust' | 'not_installed';
  message: string;
  fix: string;
}

export interface HostState {
  agent: string;
  detected: boolean;
  status: InstallState;
  parts: Partial<Record<Part, InstallState | 'disabled'>>;
  /** The setting that turns the MCP server off, if that part is `disabled`. */
  disabled_by?: string;
  /** Files that cannot be read. */
  problems: string[];
  /** Why hooks that are installed cannot run. */
  obstacle?: HookObstacle;
  /** Why the hooks for files and subagents do not run yet, though the others can. */
  pending_hooks?: PendingHooks;
}

export interface HookState {
  agent: string;
  status: 'missing' | 'registered_pending_runtime_verification' | 'active';
  blocking_reason?: HookObstacle['reason'] | 'hook_pending_runtime_verification';
  message: string;
  fix?: string;
  pending_hooks?: PendingHooks;
}

/** With `root`, the host's settings for that project count too. */
export function inspectHost(host: Host, root?: string): HostState {
  const problems = new Set<string>();
  const parts: HostState['parts'] = {};
  for (const part of NEEDED_PARTS) {
    try {
      const edits = host.edits(thisMachine())[part];
      if (edits) parts[part] = installStateOf(edits);
    } catch (error) {
      parts[part] = 'missing';
      problems.add(describeError(error).message);
    }
  }
  // Hosts share some files, such as ~/.agents/skills. A skill or policy alone was installed for another host.
  if (chosenParts(host).length === 0 && parts.hook === 'missing' && parts.mcp === 'missing')
    for (const part of Object.keys(parts)) parts[part as Part] = 'missing';
  const machine = thisMachine();
  const disabled_by = parts.mcp === 'installed' ? host.findServerSwitch(machine, root ?? machine.home) : undefined;
  if (disabled_by) parts.mcp = 'disabled';
  const isAll = (state: InstallState): boolean => Object.values(parts).every((one) => one === state);
  const status = (['installed', 'missing'] as const).find(isAll) ?? 'partial';
  const pending_hooks = findPendingHooks(host, parts.hook);
  const obstacle = parts.hook === 'installed' || pending_hooks ? findObstacles(host)[0] : undefined;
  const detected = isDetected(host);
  return { agent: host.id, detected, status, parts, disabled_by, problems: [...problems], obstacle, pending_hooks };
}

function findPendingHooks(host: Host, state: HostState['parts']['hook']): PendingHooks | undefined {
  const machine = thisMachine();
  if (state === 'installed') return host.awaitsTrust?.(machine) ? awaitingTrust(host) : undefined;
  if (state !== 'partial') return undefined;
  if (installStateOf(host.edits(machine).hook!.filter((edit) => !edit.isAddition)) !== 'installed') return undefined;
  return {
    reason: 'not_installed',
    message: 'The newer hooks, for recall while the agent works, are not installed; the others are.',
    fix: `Run \`memhub install --agent ${host.id}\`.`,
  };
}

function awaitingTrust({ name }: Host): PendingHooks {
  return {
    reason: 'awaiting_trust',
    message: `The new hooks for file edits and subagents await ${name}'s trust; the others are trusted.`,
    fix: `Start ${name}, and trust them when it asks (or with /hooks).`,
  };
}

function installStateOf(edits: Edit[]): InstallState {
  const byFile = [...new Set(edits.map((edit) => edit.file))].map(
    (file) => [file, edits.filter((edit) => edit.file === file)] as const,
  );
  if (!byFile.some(([file, own]) => isChange(planInstall(file, own))))
    return existsSync(homePath('launcher')) ? 'installed' : 'partial';
  return byFile.some(([file, own]) => isChange(planRemoval(file, own))) ? 'partial' : 'missing';
}

/** With `askHost`, also asks the host's own program, which detects hooks that ran once but are no longer trusted. */
export async function inspectHook(host: Host, { askHost = false } = {}): Promise<HookState> {
  const agent = host.id;
  const { parts, problems, obstacle: inFiles, pending_hooks: pendingInFiles } = inspectHost(host);
  if (parts.hook !== 'installed' && !pendingInFiles) {
    const message =
      problems[0] ?? `The hooks are ${parts.hook === 'partial' ? 'incomplete or out of date' : 'not installed'}.`;
    return {
      agent,
      status: 'missing',
      blocking_reason: 'hook_inactive',
      message,
      fix: `${problems.length > 0 ? 'Correct that, then run' : 'Run'} \`memhub install --agent ${agent}\`.`,
    };
  }

  const status = 'registered_pending_runtime_verification';
  const program = askHost ? programOf(host) : undefined;
  const report = program ? await host.queryHooks?.(program) : undefined;
  const obstacle = inFiles ?? report?.obstacle;
  if (obstacle)
    return { agent, status, blocking_reason: obstacle.reason, message: obstacle.message, fix: obstacle.fix };
  const pending = 'hook_pending_runtime_verification';
  const fix = host.activation;
  if (report?.untrusted)
    return { agent, status, blocking_reason: pending, message: `${host.name} does not trust the hooks yet.`, fix };
  const pending_hooks = report?.additionsUntrusted ? awaitingTrust(host) : pendingInFiles;
  if (isVerified(host)) return { agent, status: 'active', message: `${host.name} has run the hooks.`, pending_hooks };
  const message = `${host.name} has not run the hooks yet.`;
  return { agent, status, blocking_reason: pending, message, fix, pending_hooks };
}

function findObstacles(host: Host): HookObstacle[] {
  try {
    return host.findObstacles?.(thisMachine()) ?? [];
  } catch (error) {
    return [{ reason: 'hook_inactive', message: describeError(error).message, fix: 'Correct that file.' }];
  }
}
