import { HubClient } from '../../client/hub-client.ts';
import { loadSettings } from '../../client/settings.ts';
import { resolveTarget, type TargetFlags } from '../../client/target.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { ageOf, counted } from '../../protocol/text.ts';
import { checkSource, disableConnector, enableConnector } from '../../runtime/connectors/choices.ts';
import { countsText, type SyncReport } from '../../runtime/connectors/connector.ts';
import { CONNECTOR_NAMES, loadConnector } from '../../runtime/connectors/index.ts';
import { isEnabledFor, readConnectorState } from '../../runtime/connectors/state.ts';
import { type ConnectorStatus, connectorStatus, whyNotScheduled } from '../../runtime/connectors/status.ts';
import { syncConnector, type SyncRequest } from '../../runtime/connectors/sync.ts';
import { defineCommand, type Group } from '../command.ts';
import { bold, dim, indented, lines, MARKS } from '../style.ts';
import { showProgress } from '../terminal.ts';

const DETAILS_SHOWN = 10;
const NAME = {
  name: { type: 'positional', required: true, description: `One of ${CONNECTOR_NAMES.join(', ')}` },
} as const;

const list = defineCommand({
  purpose: 'Show each connector: whether it is on, what it reads, and its progress.',
  args: {},
  examples: ['memhub connector list'],
  run: async ({ caller }) => connectorStatus(await hubAndSettings(caller.flags)),
  text: ({ items, not_scheduled, hub_error }) =>
    lines(
      ...items.map(statusText),
      not_scheduled && items.some(({ enabled }) => enabled) && notScheduledText(not_scheduled),
      hub_error && `${MARKS.warn} This shows only the local state. ${hub_error.message}`,
    ),
});

const sync = defineCommand({
  purpose: 'Sync one source now, whether its connector is on or off.',
  args: { ...NAME, full: { type: 'boolean', description: 'Also reread what was synced before, to pick up edits' } },
  examples: ['memhub connector sync local-memory', 'memhub connector sync sessions --full'],
  run: async ({ args: { name, full = false }, caller }) =>
    syncConnector(name, {
      ...(await hubAndSettings(caller.flags)),
      full,
      isScheduled: false,
      signal: untilInterrupted().signal,
      onProgress: showProgress,
    }),
  text: reportText,
});

const scheduled = defineCommand({
  purpose: 'Sync for the Runtime, until standard input closes.',
  hidden: true,
  args: NAME,
  examples: ['memhub connector scheduled local-memory'],
  async run({ args: { name }, caller }) {
    const { signal, interrupt } = untilInterrupted();
    process.stdin.on('end', interrupt).on('error', interrupt).resume();
    const { hub, settings } = await hubAndSettings(caller.flags, false);
    // The user may have switched hubs since the Runtime looked.
    if (!isEnabledFor(readConnectorState(name), hub.target))
      throw new MemhubError('cancelled', `${name} is not on for this hub.`);
    return syncConnector(name, { hub, settings, full: false, isScheduled: true, signal });
  },
  text: reportText,
});

const enable = defineCommand({
  purpose: 'Have the Runtime sync a connector on its schedule, into the hub that is in use now.',
  args: NAME,
  examples: ['memhub connector enable local-memory'],
  async run({ args: { name }, caller }) {
    const {
      hub: { target },
      settings,
    } = await hubAndSettings(caller.flags);
    await enableConnector(name, target);
    const { reads, problem } = await checkSource(name);
    const not_scheduled = await whyNotScheduled(settings);
    const base_url = target.kind === 'remote' ? target.url : null;
    const { followsTurns: after_turns } = await loadConnector(name);
    return {
      name,
      enabled: true,
      reads,
      base_url,
      every_minutes: settings.connector_minutes,
      after_turns,
      problem,
      not_scheduled,
    };
  },
  text: ({ name, reads, base_url, every_minutes, after_turns, problem, not_scheduled }) =>
    lines(
      `${MARKS.ok} ${name} is on. Every ${counted(every_minutes, 'minute')}${after_turns ? ', and as each turn ends,' : ''} it reads ${reads}.`,
      base_url && `  That goes to ${base_url}, where it is private to your user.`,
      problem && `${MARKS.warn} ${problemText(problem)}`,
      not_scheduled && notScheduledText(not_scheduled),
    ),
});

const disable = defineCommand({
  purpose: 'Take a connector off the schedule. It stays off, also through `memhub setup`.',
  args: NAME,
  examples: ['memhub connector disable lark-minutes'],
  async run({ args: { name } }) {
    await disableConnector(name);
    return { name, enabled: false };
  },
  text: ({ name }) => `${MARKS.ok} ${name} is off. What it has stored stays.`,
});

export const command: Group = {
  purpose: 'Connectors learn from sources outside memhub.',
  commands: { list, sync, enable, disable, scheduled },
  defaultCommand: 'list',
};

/** Loads no repository settings: a sync must not depend on the current folder. */
async function hubAndSettings(
  flags: TargetFlags,
  startsLocalHub = true,
): Promise<Pick<SyncRequest, 'hub' | 'settings'>> {
  const { settings } = await loadSettings(process.env);
  const hub = new HubClient(resolveTarget(flags, process.env), settings.request_timeout_ms, { startsLocalHub });
  return { hub, settings };
}

/** The first signal lets a sync stop its children and save its progress. A second one ends the process. */
function untilInterrupted(): { signal: AbortSignal; interrupt(): void } {
  const controller = new AbortController();
  const interrupt = (): void =>
    controller.abort(new MemhubError('cancelled', 'The sync was interrupted.', 'The next sync continues from here.'));
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.once(name, interrupt);
  return { signal: controller.signal, interrupt };
}

function problemText({ message, hint }: { message: string; hint?: string }): string {
  return lines(message, hint && indented(hint));
}

function notScheduledText(hindrance: { message: string; hint: string }): string {
  return `${MARKS.warn} Nothing syncs by itself. ${problemText(hindrance)}`;
}

function statusText(status: ConnectorStatus): string {
  const { name, enabled, available, reads, synced_at, next_sync_at, items, pending, skipped, error } = status;
  const minutes = next_sync_at && Math.round((Date.parse(next_sync_at) - Date.now()) / 60_000);
  const facts = [
    enabled ? 'on' : 'off',
    synced_at && `synced ${ageOf(synced_at)}`,
    items !== undefined && counted(items, 'item'),
    pending > 0 && `${pending} pending`,
    skipped > 0 && `${skipped} skipped`,
    next_sync_at && (minutes ? `next in ${counted(minutes, 'minute')}` : 'due now'),
  ];
  return lines(
    `${enabled ? MARKS[error ? 'warn' : 'ok'] : MARKS.skip} ${bold(name)}: ${facts.filter(Boolean).join(', ')}`,
    dim(`  Reads ${reads}.`),
    error && indented(problemText(error)),
    pending + skipped > 0 && dim(`  \`memhub connector sync ${name}\` says which, and why.`),
    !enabled && available && dim(`  \`memhub connector enable ${name}\` turns it on.`),
  );
}

function reportText(report: SyncReport): string {
  const { ok, connector, details, error } = report;
  const more = details.length - DETAILS_SHOWN;
  return lines(
    `${ok ? MARKS.ok : MARKS.fail} ${connector}: ${countsText(report) || (ok ? 'nothing found' : 'nothing stored')}.`,
    ...details.slice(0, DETAILS_SHOWN).map(({ status, source, reason }) => `  ${status}: ${source}: ${reason}`),
    more > 0 && dim(`  and ${more} more; --json lists them all.`),
    error && problemText(error),
  );
}
