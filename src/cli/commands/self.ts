import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { noteOriginHub } from '../../client/origin-hub.ts';
import { displayPath, type Env } from '../../client/paths.ts';
import { readInstallation } from '../../client/program.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { normaliseSite } from '../../protocol/release.ts';
import { changesSince, noteUnshownChanges, takeUnshownChanges } from '../../self/changes.ts';
import { installSelf, type SelfInstall } from '../../self/install.ts';
import { type PathOutcome, putOnPath } from '../../self/path/command.ts';
import { rollBack } from '../../self/update.ts';
import { namedHosts } from '../agent-choice.ts';
import { quoteForSh } from '../../system/shell-quote.ts';
import { defineCommand, type Group } from '../command.ts';
import { stepsText } from '../host-changes.ts';
import { AGENT, DRY_RUN } from '../options.ts';
import { usageError } from '../parse.ts';
import { purge, purgeText } from '../program/purge.ts';
import { type Refresh, refresh, refreshBy, refreshText } from '../program/refresh.ts';
import { requireReadableStores } from '../program/stores.ts';
import { lines, MARKS } from '../style.ts';
import { changelogText, programText } from '../text/program.ts';

const install = defineCommand({
  purpose:
    'Install this file for this user, and put `memhub` on PATH. It needs no network.\n' +
    'MEMHUB_BIN_DIR names the folder for the command (default: ~/.local/bin); MEMHUB_NO_MODIFY_PATH=1 leaves PATH alone.',
  args: {
    sha256: { type: 'string', valueHint: 'HEX', description: 'Refuse unless this file has this checksum' },
    pin: { type: 'boolean', description: 'Stay on this version, even if it is older than the installed one' },
    force: { type: 'boolean', description: 'Replace a newer version too' },
    site: { type: 'string', valueHint: 'URL', description: 'The site or hub that updates come from' },
    channel: { type: 'enum', options: ['npm', 'file'], description: 'With --site: how the installer got this file' },
    'from-hub': { type: 'boolean', description: 'With --site: it is a hub, which `memhub setup` should offer' },
    'program-only': { type: 'boolean', description: 'Leave PATH, agents and running processes as they are' },
  },
  examples: ['node memhub.js self install', 'deno run -A memhub.js self install'],
  managesProgram: true,
  async run({ args, caller: { env } }): Promise<SelfInstall & Partial<PathOutcome & Refresh>> {
    const { sha256, pin, force, site, channel = 'file' } = args;
    if (sha256 && !/^[\da-f]{64}$/i.test(sha256))
      throw usageError('--sha256 takes 64 hexadecimal digits.', "Copy them from the site's SHA256SUMS.");
    refuseSudo(env);
    const replaced = readInstallation()?.version;
    const outcome = await installSelf({
      sha256,
      origin: { ...(site ? { channel, site: normaliseSite(site) } : { channel: 'copy' }), pinned: pin || undefined },
      beforeDowngrade: pin || force ? () => requireReadableStores(env) : undefined,
    });
    const installed = { ...outcome, changes: outcome.status === 'updated' ? changesSince(replaced) : [] };
    const hub = site && args['from-hub'] ? normaliseSite(site) : undefined;
    if (hub) noteOriginHub(hub);
    if (args['program-only']) {
      if (replaced && installed.changes.length > 0) noteUnshownChanges(replaced);
      return { ok: true, ...installed };
    }

    const path = putOnPath();
    const refreshed = ['updated', 'downgraded'].includes(installed.status) ? await refresh(undefined, env) : undefined;
    const setup = hub ? `memhub setup --team ${quoteForSh(hub)}` : 'memhub setup';
    const connect = installed.status === 'installed' || hub ? [`To connect your agents, run: ${setup}`] : [];
    const next_steps = [...path.next_steps, ...(refreshed?.next_steps ?? []), ...connect];
    return { ok: true, ...installed, ...path, ...refreshed, next_steps };
  },
  text: (result) =>
    lines(
      programText(result),
      result.link && `  The command is ${displayPath(result.link)}.`,
      Boolean(result.profiles?.length) && `  It is put on PATH in ${result.profiles?.map(displayPath).join(', ')}.`,
      ...(result.warnings ?? []).map((warning) => `${MARKS.warn} ${warning}`),
      refreshText(result),
      changelogText(result.changes),
      stepsText(result.next_steps ?? []),
    ),
});

/** Files owned by root in a user's home would break that user's later commands. */
function refuseSudo({ SUDO_USER }: Env): void {
  if (!SUDO_USER || process.getuid?.() !== 0 || !statSync(homedir(), { throwIfNoEntry: false })?.uid) return;
  const message = `This runs as root, and ${homedir()} is another user's home.`;
  throw new MemhubError('cli_install_failed', message, 'Run it without sudo; memhub needs no root.');
}

const rollback = defineCommand({
  purpose:
    'Go back to the version that was installed before, and stay on it. Refused if it could not read your memories.',
  args: {},
  examples: ['memhub self rollback'],
  managesProgram: true,
  async run() {
    const installed = await rollBack();
    return { ...installed, ...(await refreshBy(installed.version)) };
  },
  text: (result) => lines(programText(result), refreshText(result), stepsText(result.next_steps)),
});

const uninstall = defineCommand({
  purpose: 'Disconnect every agent, and remove the program, its PATH entry and its settings. Memories are kept.',
  args: {
    'delete-data': { type: 'boolean', description: 'Delete the memories in ~/.memhub and in its Docker hub too' },
    ...DRY_RUN,
  },
  examples: ['memhub self uninstall'],
  managesProgram: true,
  run: ({ args, ...session }) => purge(args, session),
  text: purgeText,
});

const refreshAfterSwitch = defineCommand({
  purpose: "Update agents' files, local hubs and the Runtime to this version. Other versions call this after a switch.",
  args: AGENT,
  examples: ['memhub self refresh'],
  hidden: true,
  async run({ list, caller }) {
    const refreshed = await refresh(namedHosts(list('agent')), caller.env);
    const changes = changelogText(takeUnshownChanges())?.trim();
    return changes ? { ...refreshed, next_steps: [...refreshed.next_steps, changes] } : refreshed;
  },
  text: (result) => lines(refreshText(result), stepsText(result.next_steps)),
});

export const command: Group = {
  purpose: 'The memhub program itself. `memhub update` fetches a newer one.',
  commands: { install, rollback, uninstall, refresh: refreshAfterSwitch },
};
