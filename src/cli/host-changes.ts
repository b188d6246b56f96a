// What `install`, `uninstall`, `hook install` and `hook uninstall` have in common.
import { type Host, PARTS } from '../agents/host.ts';
import { codex } from '../agents/hosts/codex/index.ts';
import { HOSTS } from '../agents/hosts/index.ts';
import { inspectHook } from '../agents/inspect.ts';
import { changeHosts, type HostOutcome, type InstallJob } from '../agents/install.ts';
import { isDetected, thisMachine } from '../agents/machine.ts';
import { findRepository } from '../client/repository.ts';
import { type ErrorDetail, MemhubError } from '../protocol/errors.ts';
import { installSelf } from '../self/install.ts';
import { realPath } from '../system/files.ts';
import { namedHosts } from './agent-choice.ts';
import { cleanUpLlmProxy, llmProxyRemovals } from './llm-proxy/codex-provider.ts';
import type { Session } from './session.ts';
import { bold, indented, lines } from './style.ts';
import { outcomesText, pendingText } from './text/hosts.ts';

export interface HostChanges {
  ok: boolean;
  dry_run: boolean;
  agents: HostOutcome[];
  next_steps: string[];
  error?: ErrorDetail;
}

/** The hosts that `--project` writes for when no agent is detected, as on a build server. */
const DEFAULT_PROJECT_HOSTS = ['codex', 'claude', 'cursor'];

export async function installInto(
  agents: string[],
  options: Omit<InstallJob, 'direction'>,
  { interactive, confirm }: Pick<Session, 'interactive' | 'confirm'>,
): Promise<HostChanges> {
  const job: InstallJob = { ...options, direction: 'install' };
  const { dryRun = false, project, parts } = job;
  const named = namedHosts(agents);
  const detected = HOSTS.filter(isDetected);
  const hosts = named ?? (project && detected.length === 0 ? namedHosts(DEFAULT_PROJECT_HOSTS)! : detected);

  if (interactive && !dryRun) {
    const consents = changeHosts(hosts, { ...job, dryRun: true }).flatMap(({ files }) =>
      files.flatMap((file) => file.consent ?? []),
    );
    if (consents.length > 0) await confirm(`${consents.join('\n')}\nDo you agree?`, true);
  }
  if (!dryRun && !project) await installSelf();
  const outcomes = changeHosts(hosts, job);

  const steps: string[] = [];
  for (const host of parts.includes('hook') && !dryRun && !project ? hosts : []) {
    const hook = await inspectHook(host);
    if (hook.status === 'registered_pending_runtime_verification') steps.push(`${hook.message} ${hook.fix}`);
    if (hook.pending_hooks) steps.push(pendingText(hook.pending_hooks));
  }
  if (project && outcomes.some(({ status }) => status === 'installed'))
    steps.push('Commit these files. Each teammate needs `memhub` on PATH, and runs `memhub setup` for the hooks.');
  const outcomeOf = ({ id }: Host): HostOutcome =>
    outcomes.find(({ agent }) => agent === id) ?? { agent: id, status: 'skipped', files: [] };
  return summarise((named ?? HOSTS).map(outcomeOf), dryRun, steps);
}

/** Without --agent this covers every host, since an agent that was uninstalled may have left its config files. */
export async function removeFrom(agents: string[], options: Omit<InstallJob, 'direction'>): Promise<HostChanges> {
  const hosts = namedHosts(agents) ?? HOSTS;
  const isWhole = !options.project && PARTS.every((part) => options.parts.includes(part));
  if (isWhole && hosts.includes(codex)) return removeWithLlmProxy(hosts, options);
  return summarise(changeHosts(hosts, { ...options, direction: 'remove' }), options.dryRun ?? false, []);
}

export function removeLlmProxy(dryRun: boolean | undefined): Promise<HostChanges> {
  return removeWithLlmProxy([codex], { parts: [], dryRun });
}

async function removeWithLlmProxy(hosts: Host[], options: Omit<InstallJob, 'direction'>): Promise<HostChanges> {
  const { dryRun = false } = options;
  const llmProxy = { host: codex, edits: llmProxyRemovals() };
  const outcomes = changeHosts(hosts, { ...options, direction: 'remove', llmProxy });
  // If Codex's config could not be edited, it still needs its key, and the next attempt needs the record.
  const isRemoved = outcomes.every(({ agent, error }) => agent !== codex.id || !error);
  if (isRemoved && !dryRun) await cleanUpLlmProxy();
  return summarise(outcomes, dryRun, []);
}

/** The root of the repository that --project is about. */
export function projectRoot(cwd: string): string {
  const root = findRepository(cwd)?.root;
  const hint = "Run it inside the project's own git repository.";
  if (!root) throw new MemhubError('not_found', `--project needs a git repository, and ${cwd} is in none.`, hint);
  if (root === realPath(thisMachine().home))
    throw new MemhubError('invalid_input', 'This repository is your home folder, which holds your own settings.', hint);
  return root;
}

export function changesText({ agents, next_steps, dry_run }: HostChanges): string {
  return lines(outcomesText(agents), dry_run && '\nThis was a dry run: nothing was written.', stepsText(next_steps));
}

export function stepsText(steps: string[]): string | undefined {
  return steps.length > 0 ? `\n${bold('Next')}\n${indented(steps.join('\n'))}` : undefined;
}

function summarise(agents: HostOutcome[], dry_run: boolean, next_steps: string[]): HostChanges {
  const error = agents.find((outcome) => outcome.error)?.error;
  return { ok: !error, dry_run, agents, next_steps, error };
}
