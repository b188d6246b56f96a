// Runs every check of `memhub doctor`. Those of the program, the settings and the agents are here.
import { existsSync } from 'node:fs';
import { allowsAnyRun } from '../../agents/allow-lists.ts';
import type { Host } from '../../agents/host.ts';
import { HOSTS } from '../../agents/hosts/index.ts';
import { inspectHook, inspectHost } from '../../agents/inspect.ts';
import { chosenParts } from '../../agents/install-state.ts';
import { thisMachine } from '../../agents/machine.ts';
import { displayPath, homePath } from '../../client/paths.ts';
import { isPaused } from '../../client/pause.ts';
import { installedFile, readInstallation } from '../../client/program.ts';
import { findRepository } from '../../client/repository.ts';
import type { Caller, Workspace } from '../../client/workspace.ts';
import { isNewer, VERSION } from '../../protocol/version.ts';
import { describeShadow, shadowingCommand, wasPutOnPath } from '../../self/path/command.ts';
import { type Connection, connectionOf } from '../connection.ts';
import { openCliWorkspace } from '../session.ts';
import { type Check, failedCheck } from './check.ts';
import { diskChecks, hubChecks, modelChecks, outboxChecks } from './hub-checks.ts';
import { llmProxyChecks } from './llm-proxy-checks.ts';
import { localModelCheck } from './local-model-check.ts';
import { memoryFileChecks } from './memory-file-checks.ts';
import { adapterChecks, connectorChecks, runtimeCheck } from './runtime-checks.ts';
import { teamChecks } from './team-checks.ts';

export const NOT_FOUND = 'not found on this machine';

/** One check that cannot run must not hide the others. */
export async function runChecks(
  caller: Caller,
  named: Host[] | undefined,
): Promise<{ checks: Check[]; connection?: Connection }> {
  const checks = programChecks();
  const workspace = await openCliWorkspace(caller).catch((error) => void checks.push(failedCheck('settings', error)));
  if (workspace)
    checks.push(
      ...settingsChecks(workspace),
      ...memoryFileChecks(workspace),
      ...modelChecks(workspace),
      ...diskChecks(workspace),
      ...(await hubChecks(workspace)),
      ...(await teamChecks(workspace)),
      await localModelCheck(workspace),
    );
  checks.push(...outboxChecks(), await runtimeCheck().catch((error) => failedCheck('runtime', error)));
  checks.push(...(await adapterChecks().catch((error) => [failedCheck('adapters', error)])));
  if (workspace) checks.push(...(await connectorChecks(caller.flags)), ...(await llmProxyChecks(workspace)));
  const root = findRepository(caller.cwd)?.root ?? caller.cwd;
  for (const host of named ?? HOSTS) checks.push(...(await hostChecks(host, root, named !== undefined)));
  checks.push(...(named ?? HOSTS).flatMap((host) => allowListChecks(host, root)));
  return { checks, connection: workspace && connectionOf(workspace.hub.target) };
}

function settingsChecks({ warnings, settings, sources, place }: Workspace): Check[] {
  const warning = (message: string, fix: string): Check => ({ name: 'settings', status: 'warn', message, fix });
  return [
    ...warnings.map((message) => warning(message, 'Remove that key.')),
    ...(isPaused(place) ? [warning('memhub is paused here.', 'Run `memhub resume`.')] : []),
    ...(settings.enabled ? [] : [warning('memhub is switched off here.', `Change "enabled" in ${sources.enabled}.`)]),
  ];
}

function allowListChecks(host: Host, root: string): Check[] {
  const name = `${host.id} permissions`;
  try {
    const risky = (host.allowedCommands?.(thisMachine(), root) ?? []).filter(allowsAnyRun);
    return [...new Set(risky.map(({ file, rule }) => `${rule} in ${displayPath(file)}`))].map((place) => ({
      name,
      status: 'warn',
      message: `${place} lets any command run without approval, through \`memhub run\`.`,
      fix: 'Remove it, or allow single commands, such as `memhub run npm test`.',
    }));
  } catch (error) {
    return [{ ...failedCheck(name, error), status: 'warn' }];
  }
}

async function hostChecks(host: Host, root: string, isNamed: boolean): Promise<Check[]> {
  const { status, detected, parts, problems, disabled_by } = inspectHost(host, root);
  const install = `Run \`memhub install --agent ${host.id}\`.`;
  const unreadable = problems.map((message): Check => ({
    name: host.id,
    status: 'fail',
    message,
    fix: `Correct that line. ${install}`,
  }));
  // A broken config file is only a warning if memhub was never connected to that host.
  if (status === 'missing' && problems.length > 0 && !isNamed && chosenParts(host).length === 0)
    return unreadable.map((check) => ({ ...check, status: 'warn' }));
  if (status === 'missing' && problems.length === 0) {
    if (!detected && !isNamed) return [{ name: host.id, status: 'skip', message: NOT_FOUND }];
    return [{ name: host.id, status: isNamed ? 'fail' : 'warn', message: 'not connected', fix: install }];
  }

  const hook = await inspectHook(host, { askHost: true });
  // A part that is wholly absent may have been left out on purpose.
  const isWarningOnly = hook.blocking_reason === 'hook_pending_runtime_verification' || parts.hook === 'missing';
  const hookCheck: Check = {
    name: `${host.id} hook`,
    status: hook.status === 'active' ? 'ok' : isWarningOnly ? 'warn' : 'fail',
    message: hook.status === 'active' ? 'active' : hook.message,
    fix: hook.fix,
    detail: `${hook.status}; ${host.folder(thisMachine())}`,
  };
  const others = (['mcp', 'skill', 'policy'] as const).flatMap((part): Check[] => {
    const name = `${host.id} ${part}`;
    if (parts[part] === 'installed') return [{ name, status: 'ok', message: 'installed' }];
    if (parts[part] === 'disabled')
      return [
        { name, status: 'warn', message: `disabled: ${disabled_by}`, fix: 'To use the tools, change that setting.' },
      ];
    if (parts[part] === 'partial')
      return [{ name, status: part === 'mcp' ? 'fail' : 'warn', message: 'incomplete or out of date', fix: install }];
    return parts[part] ? [{ name, status: 'warn', message: 'missing', fix: install }] : [];
  });
  const { pending_hooks: pending } = hook;
  const waiting: Check[] = pending
    ? [{ name: `${host.id} new hooks`, status: 'warn', message: pending.message, fix: pending.fix }]
    : [];
  return [...unreadable, hookCheck, ...waiting, ...others];
}

function programChecks(): Check[] {
  const engine = process.versions.deno ? `Deno ${process.versions.deno}` : `Node ${process.versions.node}`;
  const installed = readInstallation();
  const check = {
    name: 'version',
    message: `memhub ${VERSION} on ${engine}`,
    detail: `${BUILD_TARGET} build; launcher: ${homePath('launcher')}; site: ${installed?.site || BUILD_SITE_URL || 'none'}`,
  };
  if (!installed)
    return [{ ...check, status: 'warn', message: `${check.message}, not installed yet`, fix: 'Run `memhub setup`.' }];
  const { version, pinned } = installed;
  if (!existsSync(homePath('launcher')) || !existsSync(installedFile(version)))
    return [
      { ...check, status: 'fail', message: 'The installed program is incomplete.', fix: 'Run `memhub self install`.' },
    ];

  const message = [check.message, version !== VERSION && `agents use ${version}`, pinned && 'pinned'];
  const checks: Check[] = [{ ...check, status: 'ok', message: message.filter(Boolean).join('; ') }];
  // If memhub was installed only with npm, npm's copy is the expected command. Warn about it only when it is outdated.
  const shadow = wasPutOnPath() || isNewer(version, VERSION) ? shadowingCommand() : undefined;
  return shadow ? [...checks, { name: 'command', status: 'warn', message: describeShadow(shadow) }] : checks;
}
