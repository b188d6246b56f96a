import { text as readAllText } from 'node:stream/consumers';
import { type HubClient, SLOW } from '../../client/hub-client.ts';
import { displayPath, resolveUserPath } from '../../client/paths.ts';
import { DATABASE_VARIABLE } from '../../client/settings.ts';
import { backUpTo, migrateStore, migrateToServer } from '../../client/store-copy.ts';
import { newestBackupOf, planRestore, type RestorePlan, restoreStore } from '../../client/store-restore.ts';
import { localStore } from '../../client/target.ts';
import type { MemoryLabel } from '../../protocol/memories.ts';
import { ageOf, counted } from '../../protocol/text.ts';
import type { Backup, Finding } from '../../protocol/upkeep.ts';
import { quoteForSh } from '../../system/shell-quote.ts';
import { defineCommand, type Group } from '../command.ts';
import { DRY_RUN } from '../options.ts';
import { usageError } from '../parse.ts';
import { accent, columns, dim, lines, MARKS } from '../style.ts';
import { showProgress } from '../terminal.ts';

const SHOWN_FINDINGS = 30;
const CHANGE_OPTIONS = {
  apply: { type: 'boolean', description: 'Make the changes (default: only show them)' },
  ...DRY_RUN,
  backup: { type: 'boolean', description: 'Back the store up before changing it' },
} as const;

type ChangeFlags = { apply?: boolean; 'dry-run'?: boolean; backup?: boolean };

function isDryRun(args: ChangeFlags): boolean {
  if (args.apply && args['dry-run'])
    throw usageError('Give either --apply or --dry-run.', 'See `memhub store --help`.');
  return Boolean(args['dry-run']);
}

async function backUpIfAsked(hub: HubClient, args: ChangeFlags): Promise<{ backup?: Backup }> {
  return !isDryRun(args) && args.backup ? { backup: await hub.call('backUpStore', {}, SLOW) } : {};
}

const backupText = (made?: Backup): string | undefined =>
  made &&
  `${MARKS.ok} Backed up ${counted(made.memories, 'memory', 'memories')} to ${displayPath(made.path)} ${dim(`(${(made.bytes / 2 ** 20).toFixed(1)} MB)`)}`;

const backup = defineCommand({
  purpose:
    'Copy the whole database now, beside the daily backups that the hub makes. `memhub store restore` brings it back.',
  args: {
    to: { type: 'string', valueHint: 'PATH', description: "A new file, or a folder (default: the store's backups/)" },
    ...DRY_RUN,
    apply: { ...CHANGE_OPTIONS.apply, description: 'Make the copy (the default)' },
  },
  examples: ['memhub store backup', 'memhub store backup --to /mnt/safe/memhub.db'],
  async run({ args, drainedWorkspace }): Promise<Backup | { dry_run: true; memories: number }> {
    const dryRun = isDryRun(args);
    const { hub } = await drainedWorkspace();
    if (dryRun) return { dry_run: true, memories: (await hub.call('overview', {})).memories };
    return args.to ? backUpTo(hub, resolveUserPath(args.to)) : hub.call('backUpStore', {}, SLOW);
  },
  text: (made) =>
    'path' in made ? backupText(made)! : `Would back up ${counted(made.memories, 'memory', 'memories')}.`,
});

const restore = defineCommand({
  purpose:
    "Replace the local store's database, even a damaged one, with a backup. The old database is kept in the store's folder.",
  args: {
    file: {
      type: 'positional',
      required: false,
      description: "A backup (default: the newest in the store's backups/)",
    },
    ...DRY_RUN,
  },
  examples: ['memhub store restore', 'memhub store restore /mnt/safe/memhub.db --yes'],
  async run({ args, caller: { flags, env }, confirm }) {
    if (flags.baseUrl || env[DATABASE_VARIABLE])
      throw usageError(
        'This restores a SQLite store on this machine.',
        'For PostgreSQL, use `memhub store migrate --from FILE --to URL`.',
      );
    const [store, dry_run] = [localStore(flags, env), Boolean(args['dry-run'])];
    const plan = await planRestore(store, args.file ? resolveUserPath(args.file) : newestBackupOf(store));
    if (dry_run) return { ...plan, dry_run };
    await confirm(`Replace all in ${displayPath(store)} with ${restorePlanText(plan)}?`);
    return { ...(await restoreStore(plan)), dry_run };
  },
  text: ({ dry_run, set_aside, ...plan }) =>
    lines(
      `${dry_run ? 'Would restore' : `${MARKS.ok} Restored`} ${restorePlanText(plan)}.`,
      set_aside &&
        `  The old database is in ${displayPath(set_aside)}. To copy what can still be read of it, run:\n` +
          `    memhub store migrate --from ${quoteForSh(set_aside)} --to ${quoteForSh(plan.store)}`,
    ),
});

function restorePlanText({ memories, from, made_at }: RestorePlan): string {
  return `the ${counted(memories, 'memory', 'memories')} of ${displayPath(from)}, made ${ageOf(made_at)}`;
}

const migrate = defineCommand({
  purpose:
    'Copy a store, or a backup, into another store. A new store gets everything; an existing one gets the memories, and the deny and warn rules that it lacks. The source is unchanged.',
  args: {
    from: { type: 'string', valueHint: 'PATH', description: "A store's folder or a backup (default: the local store)" },
    to: {
      type: 'string',
      required: true,
      valueHint: 'DIR|URL',
      description: "The other store's folder, or an empty PostgreSQL database",
    },
    ...CHANGE_OPTIONS,
    apply: { ...CHANGE_OPTIONS.apply, description: 'Make the copy (the default)' },
  },
  examples: [
    'memhub store migrate --to /srv/memhub',
    'memhub store migrate --to postgres://memhub@db.example.com/memhub',
    'memhub store migrate --from backup.db --to ~/.memhub/stores/default --backup',
  ],
  async run({ args, caller }) {
    const isServer = /^postgres(ql)?:/i.test(args.to);
    if ((!isServer && /^\w+:\/\//.test(args.to)) || /^\w+:\/\//.test(args.from ?? ''))
      throw usageError(
        '--from takes a path on this machine, and --to a path or a postgres:// address.',
        'From PostgreSQL, name a file from `memhub store backup`. For a remote hub, pipe `memhub export` into `memhub import -`.',
      );
    const from = args.from ? resolveUserPath(args.from) : localStore(caller.flags, caller.env);
    const request = {
      from,
      localStore: localStore(caller.flags, caller.env),
      dryRun: isDryRun(args),
      backup: Boolean(args.backup),
    };
    const onProgress = (done: number): void => showProgress(`Copying… ${done}`);
    if (!isServer) return migrateStore({ ...request, to: resolveUserPath(args.to) }, onProgress);
    // oxlint-disable-next-line no-restricted-imports -- no hub runs on that database yet
    const { postgresDestination } = await import('../../hub/db/postgres/destination.ts');
    return migrateToServer(request, postgresDestination(args.to), onProgress);
  },
  text({
    from,
    to,
    mode,
    dry_run,
    memories,
    backup: made,
    created,
    updated,
    unchanged,
    failed,
    rules = 0,
    tables,
    error,
  }) {
    const what = `${counted(memories, 'memory', 'memories')} from ${displayPath(from)} into ${mode === 'copy' ? 'the new store ' : ''}${displayPath(to)}`;
    if (dry_run) return `Would ${mode} ${what}.`;
    return lines(
      backupText(made),
      mode === 'copy'
        ? `${MARKS.ok} Copied ${what}`
        : `${error ? MARKS.fail : MARKS.ok} Merged ${what}: ${created} created, ${updated} updated, ${unchanged} unchanged, ${failed} failed`,
      rules > 0 && `  Added ${counted(rules, 'rule')}.`,
      error && `  ${error.message}`,
      mode === 'copy' &&
        dim(`  To use it, ${tables ? 'run `memhub serve --database-url URL`' : 'give --store or set MEMHUB_STORE'}.`),
    );
  },
});

const PROBLEMS: Record<Finding['problem'], string> = {
  duplicate: 'repeats',
  near_duplicate: 'nearly repeats',
  expired_handoff: 'an expired handoff',
  unused_automatic: 'automatic, and unused for 90 days',
};

const hygiene = defineCommand({
  purpose:
    'Find duplicates, near-duplicates, expired handoffs and unused automatic memories. --apply merges the copies and takes the rest out of recall, and `memhub restore` brings one back.',
  args: CHANGE_OPTIONS,
  examples: ['memhub store hygiene', 'memhub store hygiene --apply --backup'],
  async run({ args, drainedWorkspace }) {
    const { hub } = await drainedWorkspace();
    return { ...(await backUpIfAsked(hub, args)), ...(await hub.call('tidyStore', { apply: args.apply }, SLOW)) };
  },
  text: ({ applied, findings, likely_replaced: replaced = [], backup: made }) =>
    lines(
      backupText(made),
      findings.length === 0
        ? `${MARKS.ok} Nothing to tidy.`
        : applied
          ? `${MARKS.ok} Took ${counted(findings.length, 'memory', 'memories')} out of recall:`
          : `--apply would take ${counted(findings.length, 'memory', 'memories')} out of recall:`,
      findings.length > 0 &&
        columns(
          findings
            .slice(0, SHOWN_FINDINGS)
            .map(({ uri, problem, kept = '' }) => [accent(uri), dim(`${PROBLEMS[problem]} ${kept}`.trim())]),
          '  ',
        ),
      findings.length > SHOWN_FINDINGS && `  and ${findings.length - SHOWN_FINDINGS} more; --json lists them all`,
      findings.some(({ kept }) => kept) && dim("A copy's tags, cues and files go to the note that stays."),
      replaced.length > 0 && replacedText(replaced),
    ),
});

function replacedText(notes: MemoryLabel[]): string {
  return lines(
    `\nLikely replaced, and left as ${notes.length === 1 ? 'it is' : 'they are'}:`,
    ...notes
      .slice(0, SHOWN_FINDINGS)
      .map(({ uri, likely_replaced_by }) => `  ${accent(uri)} ${dim(`by ${likely_replaced_by}`)}`),
    notes.length > SHOWN_FINDINGS && `  and ${notes.length - SHOWN_FINDINGS} more; --json lists them all`,
    dim('`memhub forget URI` removes one, and `memhub restore URI` says that both notes hold.'),
  );
}

const repairEdges = defineCommand({
  purpose: 'Check the index and the entity graph against the memories. --apply repairs them, and changes no text.',
  args: CHANGE_OPTIONS,
  examples: ['memhub store repair-edges', 'memhub store repair-edges --apply'],
  async run({ args, drainedWorkspace }) {
    const { hub } = await drainedWorkspace();
    return { ...(await backUpIfAsked(hub, args)), ...(await hub.call('repairEdges', { apply: args.apply }, SLOW)) };
  },
  text({ applied, backup: made, ...counts }) {
    const faults = Object.entries(counts)
      .filter(([, count]) => count > 0)
      .map(([name, count]) => `${name.replace('_', ' ')}: ${count}`);
    const verdict = applied ? `${MARKS.ok} Repaired` : `${MARKS.warn} --apply would repair`;
    return lines(
      backupText(made),
      faults.length > 0 ? `${verdict} ${faults.join(', ')}` : `${MARKS.ok} Nothing is broken.`,
    );
  },
});

const work = defineCommand({
  purpose: "Do a hub's job on a copy of its database, as given on standard input.",
  hidden: true,
  args: {},
  examples: ['memhub store work'],
  async run() {
    // oxlint-disable-next-line no-restricted-imports -- this process is a part of the hub
    const { doCopyJob } = await import('../../hub/memory/purge/copies.ts');
    await doCopyJob(JSON.parse(await readAllText(process.stdin)));
  },
  text: () => '',
});

export const command: Group = {
  purpose: 'Maintain the store. Each of these is safe while agents work.',
  commands: { backup, restore, migrate, hygiene, 'repair-edges': repairEdges, work },
};
