import { readInstallation } from '../../client/program.ts';
import type { ChangelogEntry } from '../../protocol/changelog.ts';
import type { SelfInstall } from '../../self/install.ts';
import { describeShadow, shadowingCommand } from '../../self/path/command.ts';
import { findRelease, installRelease, updateSite } from '../../self/update.ts';
import { namedHosts } from '../agent-choice.ts';
import { defineCommand } from '../command.ts';
import { stepsText } from '../host-changes.ts';
import { AGENT } from '../options.ts';
import { type Refresh, refreshBy, refreshText } from '../program/refresh.ts';
import { lines, MARKS } from '../style.ts';
import { showProgress } from '../terminal.ts';
import { changelogText, programText } from '../text/program.ts';

const MANIFEST_MS = 20_000;

interface Update extends Partial<Refresh> {
  site: string;
  /** What was installed before this command. */
  current: string;
  latest: string;
  /** The latest, or the one that MEMHUB_VERSION names. */
  offered: string;
  update_available: boolean;
  updated: boolean;
  /** What is installed now. */
  version: string;
  pinned: boolean;
  /** The changelog entries that the update brought or, with --check, would bring. */
  changes: ChangelogEntry[];
  program?: SelfInstall;
}

export const command = defineCommand({
  purpose:
    'Install the latest memhub, refresh what it added to agents, and restart the Runtime and a local or Docker hub.\n' +
    'It shows what changed, and unpins the version. Set MEMHUB_VERSION to install and pin another version, or MEMHUB_SITE_URL to use another site or hub.',
  args: {
    check: { type: 'boolean', description: 'Only say whether there is an update, and what it changes' },
    force: { type: 'boolean', description: "Install the site's version even if it is the same or older" },
    agent: { ...AGENT.agent, description: 'Which agents to refresh (default: all that are connected)' },
  },
  examples: ['memhub update', 'memhub update --check --json', 'MEMHUB_VERSION=1.2.3 memhub update'],
  managesProgram: true,
  async run({ args, list, caller: { env } }): Promise<Update> {
    const hosts = namedHosts(list('agent'));
    showProgress('Looking for the latest version…');
    const release = await findRelease(updateSite(env), env, MANIFEST_MS);
    const { site, current, latest, isUpdate } = release;
    const wasPinned = Boolean(readInstallation()?.pinned);
    const found = { ok: true, site, current, latest, offered: release.version, update_available: isUpdate };
    if (args.check) return { ...found, updated: false, version: current, pinned: wasPinned, changes: release.changes };

    showProgress(`Installing memhub ${release.version}…`);
    const changesPin = release.version === current && release.pinned !== wasPinned;
    const program = isUpdate || changesPin || args.force ? await installRelease(release) : undefined;
    const installed = readInstallation();
    const refreshed = installed && (await refreshBy(installed.version, hosts));
    const shadow = program && shadowingCommand();
    return {
      ...found,
      updated: program !== undefined && program.status !== 'unchanged',
      version: installed?.version ?? current,
      pinned: Boolean(installed?.pinned),
      changes: program?.changes ?? [],
      program,
      ...refreshed,
      next_steps: [...(refreshed?.next_steps ?? []), ...(shadow ? [describeShadow(shadow)] : [])],
    };
  },
  text(result) {
    const { program, update_available, current, latest, offered, pinned, changes, next_steps = [] } = result;
    const summary = update_available
      ? `memhub ${current} is installed${pinned ? ' and pinned' : ''}. \`memhub update\` would install ${offered}.`
      : `${MARKS.ok} memhub ${current} is ${current === latest ? 'the latest version' : `installed; the site's latest is ${latest}`}.`;
    return lines(
      program ? programText(program) : summary,
      refreshText(result),
      changelogText(changes),
      stepsText(next_steps),
    );
  },
});
