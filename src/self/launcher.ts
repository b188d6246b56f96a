// The scripts in `bin/` that everything else points to.
import { basename, join, normalize } from 'pathe';
import { LAUNCHER, PATHS } from '../client/paths.ts';
import { DENO_FLAGS, installedFile } from '../client/program.ts';
import { variableOf } from '../client/settings.ts';
import { TARGET_VARIABLES } from '../client/target.ts';
import { quoteForSh } from '../system/shell-quote.ts';
import RELAY from './templates/hook-relay.js?raw';
import CMD from './templates/launcher.cmd?raw';
import SH from './templates/launcher.sh?raw';

/** What the Runtime needs of a hook's environment. */
const HOOK_VARIABLES = [
  ...TARGET_VARIABLES,
  ...(['enabled', 'project', 'agent_id', 'hook_timeout_ms'] as const).map(variableOf),
];

/** By path, the launcher last: it is the switch. */
export function launcherFiles(version: string): Map<string, string> {
  const relay = fill(RELAY, { denoFlags: DENO_FLAGS.join(' '), variables: HOOK_VARIABLES.join(' ') });
  return new Map([
    [join(PATHS.bin, 'hook-relay.js'), relay],
    [LAUNCHER, process.platform === 'win32' ? forCmd(version) : forSh(version)],
  ]);
}

function forSh(version: string): string {
  return fill(SH, {
    home: quoteForSh(PATHS.home),
    program: quoteForSh(installedFile(version)),
    runtime: quoteForSh(process.execPath),
    denoFlags: DENO_FLAGS.join(' '),
    frame: `${'%s\\0'.repeat(HOOK_VARIABLES.length + 1)}\\0`,
    variables: HOOK_VARIABLES.map((name) => `"${name}=$${name}"`).join(' '),
  });
}

function forCmd(version: string): string {
  // cmd.exe reads a script in the console's code page, so the part of a path with the user's name must be a variable.
  const profile = process.env.USERPROFILE;
  const escaped = process.execPath.replaceAll('%', '%%');
  return fill(CMD, {
    version,
    runtime: profile && escaped.startsWith(profile) ? `%USERPROFILE%${escaped.slice(profile.length)}` : escaped,
    runtimeName: basename(normalize(process.execPath)),
    runtimeFlags: process.versions.deno ? DENO_FLAGS.join(' ') : '',
  }).replaceAll('\n', '\r\n');
}

function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_, name: string) => values[name] ?? '');
}
