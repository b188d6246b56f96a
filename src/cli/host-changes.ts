// What `install`, `uninstall`, `hook install` and `hook uninstall` have in common.
import type { Part } from '../agents/host.ts';
import { HOSTS } from '../agents/hosts/index.ts';
import { inspectHook } from '../agents/inspect.ts';
import { changeHost, type HostOutcome } from '../agents/install.ts';
import { isDetected } from '../agents/machine.ts';
import type { ErrorDetail } from '../protocol/errors.ts';
import { installSelf } from '../self/install.ts';
import { namedHosts } from './agent-choice.ts';
import { outcomeText } from './host-text.ts';
import { bold, indented, lines } from './style.ts';

export interface HostChanges {
  ok: boolean;
  dry_run: boolean;
  agents: HostOutcome[];
  next_steps: string[];
  error?: ErrorDetail;
}

export async function installInto(agents: string[], parts: readonly Part[], dryRun: boolean): Promise<HostChanges> {
  const chosen = namedHosts(agents);
  if (!dryRun) await installSelf();
  const outcomes: HostOutcome[] = [];
  const steps: string[] = [];
  for (const host of chosen ?? HOSTS) {
    if (!chosen && !isDetected(host)) {
      outcomes.push({ agent: host.id, status: 'skipped', files: [] });
      continue;
    }
    outcomes.push(changeHost(host, 'install', parts, dryRun));
    const hook = parts.includes('hook') && !dryRun ? await inspectHook(host) : undefined;
    if (hook?.status === 'registered_pending_runtime_verification') steps.push(`${hook.message} ${hook.fix}`);
  }
  return summarise(outcomes, dryRun, steps);
}

/** Without --agent this covers every host: one that was itself uninstalled may have left its files. */
export function removeFrom(agents: string[], parts: readonly Part[], dryRun: boolean): HostChanges {
  return summarise(
    (namedHosts(agents) ?? HOSTS).map((host) => changeHost(host, 'remove', parts, dryRun)),
    dryRun,
    [],
  );
}

export function changesText({ agents, next_steps, dry_run }: HostChanges): string {
  return lines(
    ...agents.map((outcome) => outcomeText(outcome)),
    dry_run && '\nThis was a dry run: nothing was written.',
    stepsText(next_steps),
  );
}

export function stepsText(steps: string[]): string | undefined {
  return steps.length > 0 ? `\n${bold('Next')}\n${indented(steps.join('\n'))}` : undefined;
}

function summarise(agents: HostOutcome[], dry_run: boolean, next_steps: string[]): HostChanges {
  const error = agents.find((outcome) => outcome.error)?.error;
  return { ok: !error, dry_run, agents, next_steps, error };
}
