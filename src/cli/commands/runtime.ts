import { isDeepStrictEqual } from 'node:util';
import { displayPath, resolveUserPath } from '../../client/paths.ts';
import {
  recoverRuntime,
  restartRuntime,
  resumeRuntime,
  runtimeStatus,
  startRuntime,
  stopRuntime,
} from '../../runtime/control.ts';
import { startupStatus } from '../../runtime/startup/startup.ts';
import { optionsIn, readSavedStart } from '../../runtime/state.ts';
import { allowedFolders, allowFolder, disallowFolder } from '../../runtime/tasks/allowed-folders.ts';
import { defineCommand, type Group } from '../command.ts';
import { RUNTIME_OPTIONS } from '../options.ts';
import {
  chooseStartup,
  runtimeEnvOf,
  runtimeOptionsFrom,
  type RuntimeReport,
  runtimeText,
  startupText,
} from '../runtime-options.ts';
import { indented, lines, MARKS } from '../style.ts';
import { messages } from '../terminal.ts';

const text = (report: RuntimeReport): string =>
  lines(`The Runtime is ${runtimeText(report)}.`, report.startup && startupText(report.startup));

const start = defineCommand({
  purpose: 'Start the Runtime, unless it runs, and have it start at login.',
  args: RUNTIME_OPTIONS,
  examples: ['memhub runtime start', 'memhub runtime start --no-startup'],
  async run({ args, caller }) {
    const options = runtimeOptionsFrom(args);
    const started = await startRuntime(options, runtimeEnvOf(caller));
    const inForce = optionsIn(readSavedStart());
    if (!isDeepStrictEqual({ ...inForce, ...options }, inForce))
      messages.warn('It was running already, with other options. `memhub runtime restart` applies these.');
    return { ...started, startup: await chooseStartup(args.startup) };
  },
  text,
});

const restart = defineCommand({
  purpose: 'Restart the Runtime, with its previous options unless others are given. Its tasks are cancelled.',
  args: RUNTIME_OPTIONS,
  examples: ['memhub runtime restart'],
  async run({ args, caller }) {
    const startup = args.startup && startupStatus().enabled;
    const options = { ...optionsIn(readSavedStart()), ...runtimeOptionsFrom(args) };
    return { ...(await restartRuntime(options, runtimeEnvOf(caller))), startup: await chooseStartup(startup) };
  },
  text,
});

const stop = defineCommand({
  purpose: 'Stop it until it is started by hand. Its tasks are cancelled; hooks keep working, more slowly.',
  args: {},
  examples: ['memhub runtime stop'],
  run: async () => ({ stopped: await stopRuntime(), ...(await runtimeStatus()) }),
  text: (report) =>
    report.stopped ? 'The Runtime has stopped. `memhub runtime start` starts it again.' : text(report),
});

const status = defineCommand({
  purpose: 'Show whether it runs and is connected.',
  args: {},
  examples: ['memhub runtime status --json'],
  run: async () => ({ ...(await runtimeStatus()), startup: startupStatus(), allowed_folders: allowedFolders() }),
  text: (report) => lines(text(report), report.node_key && `Its node key is ${report.node_key}.`, foldersText(report)),
});

const allow = defineCommand({
  purpose: 'Let tasks run in a folder of this machine, and in those under it. With no folder, list them.',
  args: {
    dir: {
      type: 'positional',
      required: false,
      description: 'A folder that you trust: agents follow the instructions in its files',
    },
  },
  examples: ['memhub runtime allow ~/code/shop'],
  run: async ({ args: { dir } }) => ({
    allowed: dir === undefined ? undefined : allowFolder(resolveUserPath(dir)),
    allowed_folders: allowedFolders(),
  }),
  text: foldersText,
});

const disallow = defineCommand({
  purpose: 'Take a folder off that list. Running tasks continue.',
  args: { dir: { type: 'positional', required: true, description: 'As `memhub runtime allow` lists it' } },
  examples: ['memhub runtime disallow ~/code/shop'],
  run: async ({ args: { dir } }) => ({
    removed: disallowFolder(resolveUserPath(dir)),
    allowed_folders: allowedFolders(),
  }),
  text: (result) => lines(`${MARKS.ok} Removed ${displayPath(result.removed)}.`, foldersText(result)),
});

const serve = defineCommand({
  purpose: 'Run the Runtime in this process.',
  hidden: true,
  args: RUNTIME_OPTIONS,
  examples: ['memhub runtime serve'],
  run: async ({ args }) => (await import('../../runtime/daemon.ts')).serveRuntime(runtimeOptionsFrom(args)),
  text: () => '',
});

const resume = defineCommand({
  purpose: 'Start it as it was last started, unless it was stopped.',
  hidden: true,
  args: {},
  examples: ['memhub runtime resume'],
  run: resumeRuntime,
  text: () => '',
});

const recover = defineCommand({
  purpose: 'Replace it if it does not answer.',
  hidden: true,
  args: {},
  examples: ['memhub runtime recover'],
  run: ({ caller }) => recoverRuntime(caller.env),
  text: () => '',
});

const work = defineCommand({
  purpose: "Run a task's worker in this process.",
  hidden: true,
  args: {},
  examples: ['memhub runtime work'],
  run: async () => (await import('../../runtime/tasks/worker.ts')).runWorker(),
  text: () => '',
});

const check = defineCommand({
  purpose: "Check a project's memories against a checkout, at low priority.",
  hidden: true,
  args: {
    folder: { type: 'positional', required: true, description: 'The checkout' },
    unless: { type: 'string', description: 'The stamp of the last check' },
  },
  examples: ['memhub runtime check .'],
  run: async ({ args, caller }) =>
    (await import('../../runtime/checkout-checks.ts')).checkInBackground({ ...caller, cwd: args.folder }, args.unless),
  text: () => '',
});

export const command: Group = {
  defaultCommand: 'status',
  purpose: 'The Runtime is the background process that answers hooks quickly, runs tasks and syncs connectors.',
  commands: { start, stop, restart, status, allow, disallow, serve, resume, recover, work, check },
};

function foldersText({ allowed_folders }: { allowed_folders: string[] }): string {
  if (allowed_folders.length === 0) return 'Tasks may run in no folder; `memhub runtime allow DIR` adds one.';
  return lines('Tasks may run in:', indented(allowed_folders.map(displayPath).join('\n')));
}
