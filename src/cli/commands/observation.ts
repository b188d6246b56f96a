import { SLOW } from '../../client/hub-client.ts';
import { canonicalKey, updateJsonFile } from '../../client/json-file.ts';
import { homePath } from '../../client/paths.ts';
import { variableOf } from '../../client/settings.ts';
import { ObservationConfig } from '../../protocol/observations.ts';
import { ageOf, clipBytes, counted, oneLine } from '../../protocol/text.ts';
import { defineCommand, type Group } from '../command.ts';
import { PAGING } from '../options.ts';
import { oneOf, wholeNumber } from '../parse.ts';
import { columns, dim, lines, MARKS } from '../style.ts';
import { messages } from '../terminal.ts';
import { backupWarnings } from '../text/memories.ts';
import { proposalsText } from '../text/proposals.ts';
import { accept, list as proposals, reject } from './proposal.ts';

const NAMES = ObservationConfig.keyof().options;

const configText = (config: ObservationConfig): string =>
  columns(NAMES.map((name) => [name, config[name], dim(ObservationConfig.shape[name].options.join(' | '))]));

const get = defineCommand({
  purpose: 'Show whether this machine captures observations, and how they become memories.',
  args: { key: { type: 'positional', required: false, description: NAMES.join(', ') } },
  examples: ['memhub observation config get'],
  async run({ args, workspace }) {
    const key = args.key && oneOf(canonicalKey(args.key), NAMES, 'The setting');
    const { hub, settings } = await workspace();
    const config = { ...(await hub.call('getObservationConfig', {})), capture_mode: settings.capture_mode };
    return { ...config, ...(key && { key, value: config[key] }) };
  },
  text: (config) => config.value ?? configText(config),
});

const set = defineCommand({
  purpose: 'Change a setting. capture_mode applies to this machine only; the other two apply to all of your machines.',
  args: {
    key: { type: 'positional', required: true, description: NAMES.join(', ') },
    value: { type: 'positional', required: true, description: '`memhub observation config get` shows the choices' },
  },
  examples: [
    'memhub observation config set capture_mode raw-with-retention',
    'memhub observation config set promotion_mode execute',
  ],
  async run({ args, caller, workspace }) {
    const key = oneOf(canonicalKey(args.key), NAMES, 'The setting');
    const value = oneOf(args.value, ObservationConfig.shape[key].options, key);
    // Saved locally first, so that capture can be turned off while the hub is down.
    if (key === 'capture_mode') updateJsonFile(homePath('settings'), { capture_mode: value });
    if (key === 'capture_mode' && caller.env[variableOf(key)])
      messages.warn(`${variableOf(key)} is set, and overrides this.`);
    const { hub, settings } = await workspace();
    return { ...(await hub.call('setObservationConfig', { [key]: value })), capture_mode: settings.capture_mode };
  },
  text: configText,
});

const status = defineCommand({
  purpose: 'Show the pending observations, the proposals and the last run.',
  args: {},
  examples: ['memhub observation scheduler status'],
  async run({ workspace }) {
    const { hub, settings } = await workspace();
    return { ...(await hub.call('schedulerStatus', {})), capture_mode: settings.capture_mode };
  },
  text: (state) =>
    lines(
      configText(state),
      `\n${counted(state.observations, 'observation')}, ${state.pending} not yet read; ${counted(state.proposals, 'open proposal')}, ${state.promoted} promoted.`,
      state.last_run_at ? `The last run was ${ageOf(state.last_run_at)}.` : 'It has not run yet.',
    ),
});

const runOnce = defineCommand({
  purpose: 'Consolidate the captured observations now, including those of unfinished sessions.',
  args: {},
  examples: ['memhub observation scheduler run-once'],
  run: async ({ workspace }) => (await workspace()).hub.call('consolidate', {}, SLOW),
  text: ({ observations, proposed, promoted, open, items }) =>
    lines(
      `${MARKS.ok} Read ${counted(observations, 'observation')}: ${proposed} proposed, ${promoted} promoted`,
      items.length > 0 && `\n${proposalsText(items)}`,
      open > proposed && `From earlier runs: ${counted(open - proposed, 'open proposal')}. See \`memhub proposal\`.`,
    ),
});

const list = defineCommand({
  purpose: 'List what was captured, newest first.',
  args: PAGING,
  examples: ['memhub observation list --limit 10'],
  run: async ({ args: { limit, cursor }, workspace }) =>
    (await workspace()).hub.call('listObservations', { limit: wholeNumber(limit, 'limit'), cursor }),
  text: ({ items }) =>
    columns(
      items.map(({ created_at, agent, kind, command, exit_code, output }) => [
        dim(ageOf(created_at)),
        agent ?? '',
        kind === 'command' ? `exit ${exit_code ?? '?'}` : kind.replace('_', ' '),
        clipBytes(oneLine(command ?? output), 100),
      ]),
    ) || 'Nothing was captured. See `memhub observation config get`.',
});

const clear = defineCommand({
  purpose: 'Erase all that was captured, and the open proposals made from it. Memories stay.',
  args: {},
  examples: ['memhub observation clear --yes'],
  async run({ confirm, workspace }) {
    await confirm('Erase all observations, and the open proposals made from them, for good?');
    return (await workspace()).hub.call('clearObservations', {}, SLOW);
  },
  text: (cleared) => lines(`${MARKS.ok} Erased ${counted(cleared.erased, 'observation')}`, ...backupWarnings(cleared)),
});

export const command: Group = {
  purpose:
    'Once turned on, hooks record commands and session ends, and a scheduler turns fixes and recurring commands into memories.',
  commands: {
    config: { purpose: 'Turn capture on or off, and choose how observations become memories.', commands: { get, set } },
    scheduler: { purpose: 'Inspect or run the consolidation.', commands: { status, 'run-once': runOnce } },
    list,
    proposals,
    accept,
    reject,
    clear,
  },
};
