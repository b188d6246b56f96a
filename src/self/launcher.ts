// The scripts in `bin/` that everything else points to.
import { basename, dirname, join, normalize } from 'pathe';
import { TASK_VARIABLE } from '../client/machine.ts';
import { homePath } from '../client/paths.ts';
import { DENO_FLAGS, installedFile } from '../client/program.ts';
import { variableOf } from '../client/settings.ts';
import { TARGET_VARIABLES } from '../client/target.ts';
import { quoteForSh } from '../system/shell-quote.ts';
import RELAY from './templates/hook-relay.js?raw';
import CMD_SETTINGS from './templates/launcher-settings.cmd?raw';
import CMD from './templates/launcher.cmd?raw';
import GIT_BASH from './templates/launcher-git-bash.sh?raw';
import SH from './templates/launcher.sh?raw';
import STARTER from './templates/start.js?raw';

/** The variables that a hook passes to the Runtime. */
const HOOK_VARIABLES = [
  ...TARGET_VARIABLES,
  TASK_VARIABLE,
  ...(
    [
      'enabled',
      'project',
      'agent_id',
      'suggest_run',
      'capture_mode',
      'show_recalls',
      'recall_threshold',
      'log_prompts',
      'hook_timeout_ms',
    ] as const
  ).map(variableOf),
];

const RUNTIME_FLAGS = process.versions.deno ? DENO_FLAGS.join(' ') : '--';

type Script = [file: string, text: string];

/**
 * The files in the order to write them. The one that names the version activates it, so its dependencies come first.
 */
export function launcherFiles(version: string): Script[] {
  const relay = fill(RELAY, { denoFlags: DENO_FLAGS.join(' '), variables: HOOK_VARIABLES.join(' ') });
  return [
    [join(homePath('bin'), 'hook-relay.js'), relay],
    ...(process.platform === 'win32' ? forCmd(version) : forSh(version)),
  ];
}

function forSh(version: string): Script[] {
  const launcher = fill(SH, {
    home: quoteForSh(homePath('home')),
    program: quoteForSh(installedFile(version)),
    runtime: quoteForSh(process.execPath),
    denoFlags: DENO_FLAGS.join(' '),
    frame: `${'%s\\0'.repeat(HOOK_VARIABLES.length + 1)}\\0`,
    variables: HOOK_VARIABLES.map((name) => `"${name}=$${name}"`).join(' '),
  });
  return [
    [join(dirname(installedFile(version)), 'start.js'), STARTER],
    [homePath('launcher'), launcher],
  ];
}

function forCmd(version: string): Script[] {
  // cmd.exe reads a script in the console's code page, so the part of a path with the user's name must be a variable.
  const profile = process.env.USERPROFILE;
  const escaped = process.execPath.replaceAll('%', '%%');
  const settings = fill(CMD_SETTINGS, {
    version,
    runtime: profile && escaped.startsWith(profile) ? `%USERPROFILE%${escaped.slice(profile.length)}` : escaped,
    runtimeName: basename(normalize(process.execPath)),
    runtimeFlags: RUNTIME_FLAGS,
  });
  return [
    [join(homePath('bin'), 'memhub'), gitBashLauncher()],
    [join(homePath('bin'), 'launcher-settings.cmd'), settings.replaceAll('\n', '\r\n')],
    [homePath('launcher'), CMD.replaceAll('\n', '\r\n')],
  ];
}

/** It reads the version from launcher-settings.cmd, so it is the same for every version and in any folder. */
export function gitBashLauncher(): string {
  const [home, runtime] = [homePath('home'), normalize(process.execPath)].map(quoteForSh) as [string, string];
  return fill(GIT_BASH, { home, runtime, runtimeFlags: RUNTIME_FLAGS });
}

function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_, name: string) => values[name] ?? '');
}
