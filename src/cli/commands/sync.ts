import { existsSync } from 'node:fs';
import { placeOf } from '../../client/repository.ts';
import { type Counts, type KbReport, sync, type SyncReport } from '../../client/sync/sync.ts';
import { localStore, resolveTarget } from '../../client/target.ts';
import { teamFollowedBy } from '../../client/team/team.ts';
import type { ErrorDetail } from '../../protocol/errors.ts';
import { requireRepo } from '../../protocol/fields.ts';
import { counted } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { DRY_RUN, KB } from '../options.ts';
import { usageError } from '../parse.ts';
import { accent, dim, lines, MARKS } from '../style.ts';
import { namesPrivateKb, syncTeam, type TeamSynced, teamSyncedText } from '../team/sync-now.ts';
import { messages, printable, showProgress } from '../terminal.ts';

const SHOWN = 20;

type Synced = SyncReport & { ok: boolean; error?: ErrorDetail };

export const command = defineCommand({
  purpose:
    'Sync the local store with the linked hub, both ways. Private memories stay private there, and a conflict keeps both versions.\n' +
    'With a team, the Runtime does this by itself. Then only what is shared is synced, or the private one that --kb names.',
  args: {
    kb: { ...KB.kb, description: 'Only this knowledge base. A shared one is synced only when named here' },
    repo: { type: 'boolean', description: "Only this repository's memories" },
    ...DRY_RUN,
  },
  examples: ['memhub sync', 'memhub sync --repo', 'memhub sync --kb handbook --dry-run'],
  async run({ args, caller }): Promise<TeamSynced | Synced> {
    const team = caller.flags.baseUrl ? undefined : teamFollowedBy(resolveTarget(caller.flags, caller.env));
    if (team && !(await namesPrivateKb(team, args.kb))) {
      if (args.repo || args['dry-run'])
        throw usageError(
          "A team's knowledge bases are kept in step whole, and all the time.",
          'Leave out --repo and --dry-run.',
        );
      return syncTeam(team);
    }
    const repo = args.repo ? requireRepo(placeOf(caller.cwd), '--repo') : undefined;
    if (caller.flags.store && !existsSync(localStore(caller.flags, caller.env)))
      messages.warn(`${caller.flags.store} is a new, empty store.`);
    const flags = { ...caller.flags, ...(team && { baseUrl: team.target.url }) };
    const report = await sync(
      { ...caller, flags },
      {
        kb: args.kb,
        repo,
        dryRun: Boolean(args['dry-run']),
        onProgress: (kb, done, total) => showProgress(`Syncing ${printable(kb)}… ${done} of ${total}`),
        onWarning: (text) => messages.warn(text),
      },
    );
    const failures = report.knowledge_bases.flatMap((kb) => kb.failures);
    const error: ErrorDetail | undefined = failures[0] && {
      code: 'invalid_input',
      message: `${counted(failures.length, 'memory', 'memories')} could not be synced; ${failures[0].uri}: ${failures[0].message}`,
      hint: 'The other memories were synced, and these are unchanged.',
    };
    return { ok: !error, ...report, ...(error && { error }) };
  },
  text: (report) => ('team' in report ? teamSyncedText(report) : syncedText(report)),
});

function syncedText({ base_url, account, dry_run, knowledge_bases, skipped, rules }: Synced): string {
  return lines(
    `${dry_run ? 'Dry run' : 'Synced'} with ${base_url} as ${account}${dry_run ? '; nothing was changed' : ''}.`,
    ...knowledge_bases.map((kb) => kbText(kb, dry_run)),
    rules &&
      rules.pushed + rules.pulled > 0 &&
      `${MARKS.ok} Rules: ${rules.pushed} to the hub, ${rules.pulled} from the hub`,
    ...skipped.map(({ name, reason }) => `${MARKS.skip} ${name}: skipped. ${reason}`),
  );
}

function kbText(
  { name, shared, pushed, pulled, unsent, usage, conflicts, failures }: KbReport,
  isDryRun: boolean,
): string {
  const mark = failures.length > 0 ? MARKS.fail : conflicts.length > 0 ? MARKS.warn : MARKS.ok;
  const moves = [
    countsText('to the hub', pushed),
    countsText('from the hub', pulled),
    usage > 0 && `votes, reviews and use counts of ${counted(usage, 'memory', 'memories')}`,
  ]
    .filter(Boolean)
    .join('; ');
  const published = counted(pushed.created, 'local memory', 'local memories');
  return lines(
    `${mark} ${name}${shared ? ' (shared)' : ''}: ${moves || (failures.length > 0 ? 'nothing synced' : 'up to date')}`,
    shared &&
      pushed.created > 0 &&
      `  This ${isDryRun ? 'would publish' : 'published'} ${published}, with any earlier versions, to all who read it.`,
    unsent > 0 &&
      `  You may only read it, so ${counted(unsent, 'local change')} ${unsent > 1 ? 'stay' : 'stays'} here.`,
    ...firstOf(
      conflicts,
      ({ uri, other_uri }) => `Conflict in ${accent(uri)}: the other version is ${accent(other_uri)}`,
    ),
    conflicts.length > 0 &&
      dim('  Both versions are kept. Save the right text under the first URI, and forget the other.'),
    ...firstOf(failures, ({ uri, message }) => `Not synced: ${accent(uri)}: ${message}`),
  );
}

function countsText(direction: string, counts: Counts): string {
  const parts = Object.entries(counts).flatMap(([effect, count]) => (count > 0 ? `${count} ${effect}` : []));
  return parts.length > 0 ? `${direction} ${parts.join(', ')}` : '';
}

function firstOf<Item>(items: Item[], textOf: (item: Item) => string): string[] {
  const rest = items.length > SHOWN ? [`and ${items.length - SHOWN} more; --json lists them all`] : [];
  return [...items.slice(0, SHOWN).map(textOf), ...rest].map((line) => `  ${line}`);
}
