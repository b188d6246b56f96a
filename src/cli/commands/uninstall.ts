import { PARTS } from '../../agents/host.ts';
import { stopLocalHub } from '../../client/local-hub.ts';
import { displayPath } from '../../client/paths.ts';
import { stopRuntime } from '../../runtime/control.ts';
import { localStores, removeSelf } from '../../self/remove.ts';
import { defineCommand } from '../command.ts';
import { changesText, type HostChanges, removeFrom } from '../host-changes.ts';
import { AGENT, DRY_RUN } from '../options.ts';
import { usageError } from '../parse.ts';
import { lines, MARKS } from '../style.ts';

export const command = defineCommand({
  purpose: 'Remove what memhub added to agents, and nothing else.',
  args: {
    agent: { ...AGENT.agent, description: 'Which agents (default: all)' },
    purge: { type: 'boolean', description: 'Also remove the settings and the program; memories are kept' },
    'delete-data': { type: 'boolean', description: 'With --purge: delete the memories in ~/.memhub too' },
    ...DRY_RUN,
  },
  examples: ['memhub uninstall --agent codex', 'memhub uninstall --purge'],
  async run({ args, list, interactive, confirm }): Promise<HostChanges & { purged?: boolean; kept?: string[] }> {
    const { purge, 'delete-data': deleteData = false, 'dry-run': dryRun = false } = args;
    if (deleteData && !purge) throw usageError('--delete-data goes with --purge.', 'See `memhub uninstall --help`.');
    if (purge && args.agent)
      throw usageError('--purge removes memhub for every agent.', 'Leave out --agent or --purge.');
    if (deleteData && !dryRun) await confirm('Remove memhub and delete all local memories for good?');
    else if (purge && interactive && !dryRun) await confirm('Remove memhub and its settings? Your memories are kept.');

    const changes = removeFrom(list('agent'), PARTS, dryRun);
    if (!purge) return changes;
    // An agent that still points to the program needs it, and the backups may be needed too.
    if (dryRun || !changes.ok) return { ...changes, purged: false };
    await stopRuntime();
    for (const store of localStores()) await stopLocalHub(store);
    return { ...changes, purged: true, kept: removeSelf({ deleteData }) };
  },
  text: (result) =>
    lines(
      changesText(result),
      result.purged && `${MARKS.ok} memhub is removed.`,
      result.purged === false && !result.dry_run && 'memhub itself stays until the files above can be edited.',
      ...(result.kept ?? []).map((folder) => `  Your memories are kept in ${displayPath(folder)}.`),
    ),
});
