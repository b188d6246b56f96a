import which from 'which';
import { installAdapter, uninstallAdapter } from '../../runtime/adapters/install.ts';
import { probeAdapter, probeInProcess } from '../../runtime/adapters/load.ts';
import { adapterEntryFile, BUILT_IN_ADAPTERS, installedAdapters } from '../../runtime/adapters/registry.ts';
import { defineCommand, type Group } from '../command.ts';
import { usageError } from '../parse.ts';
import { accent, columns, lines, MARKS } from '../style.ts';
import { showProgress } from '../terminal.ts';

const install = defineCommand({
  purpose: 'Install an adapter, or replace it with a new version. Its code runs as you, with no sandbox.',
  args: {
    source: { type: 'positional', required: true, description: 'An npm package, or ./PATH: a folder, file or tarball' },
    name: { type: 'string', description: 'What --agent calls it (default: its own name)' },
    registry: { type: 'string', valueHint: 'URL', description: "The npm registry (default: npm's own setting)" },
  },
  examples: ['memhub adapter install @acme/memhub-adapter@1.2.0', 'memhub adapter install ./my-adapter --name mine'],
  run({ args: { source, name, registry } }) {
    if (registry && !/^https?:$/.test(URL.parse(registry)?.protocol ?? ''))
      throw usageError(`"${registry}" is not a registry's address.`, 'Write it like https://npm.example.com.');
    showProgress(`Installing ${source}…`);
    return installAdapter({ source, name, registry });
  },
  text: ({ name, version, replaced }) =>
    lines(
      `${MARKS.ok} ${replaced ? 'Replaced' : 'Installed'} ${accent(name)}${version ? ` ${version}` : ''}.`,
      `  To use it: memhub task run PROMPT --agent ${name}`,
    ),
});

const list = defineCommand({
  purpose: 'List the agents that this machine can run tasks with.',
  args: {},
  examples: ['memhub adapter list'],
  async run() {
    const own = BUILT_IN_ADAPTERS.map(({ name }) => {
      const status = which.sync(name, { nothrow: true }) ? 'ready' : 'missing';
      return { name, built_in: true, source: 'built in', status, problem: undefined };
    });
    const installed = installedAdapters().map(async (adapter) => {
      const { problem } = await probeAdapter(adapterEntryFile(adapter));
      return { ...adapter, built_in: false, status: problem ? 'broken' : 'ready', problem };
    });
    return { items: [...own, ...(await Promise.all(installed))] };
  },
  text: ({ items }) =>
    columns(
      items.map((item) => [
        { ready: MARKS.ok, missing: MARKS.skip }[item.status] ?? MARKS.fail,
        item.name,
        ('version' in item && item.version) || '',
        item.source,
        item.problem ?? (item.status === 'missing' ? 'not on PATH' : ''),
      ]),
    ),
});

const uninstall = defineCommand({
  purpose: 'Remove an adapter.',
  args: { name: { type: 'positional', required: true, description: "Its name, or its package's" } },
  examples: ['memhub adapter uninstall mine'],
  run: async ({ args: { name } }) => uninstallAdapter(name),
  text: ({ name }) => `${MARKS.ok} Removed ${accent(name)}.`,
});

const probe = defineCommand({
  purpose: 'Load an adapter, and say whether that worked.',
  hidden: true,
  args: { file: { type: 'positional', required: true, description: 'Its entry' } },
  examples: ['memhub adapter probe FILE'],
  run: ({ args: { file } }) => probeInProcess(file),
  text: (line) => line,
});

export const command: Group = {
  defaultCommand: 'list',
  purpose: 'An adapter lets `memhub task run` drive one more agent. Codex, Claude Code and Hermes are built in.',
  commands: { install, list, uninstall, probe },
};
