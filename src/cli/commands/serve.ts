import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { offload, startModelProcess } from '../../client/offload.ts';
import { RUNNING_FILE } from '../../client/program.ts';
import { purgeHome } from '../../client/purge-home.ts';
import { DATABASE_VARIABLE, liveSettings, loadSettings } from '../../client/settings.ts';
import { localStore } from '../../client/target.ts';
import { parseAddress } from '../../hub/db/postgres/address.ts';
import { startHub } from '../../hub/server.ts';
import { normaliseSite } from '../../protocol/release.ts';
import { glanceAtModel } from '../../system/model-files.ts';
import { quoteForSh } from '../../system/shell-quote.ts';
import { databaseFile, hubOf } from '../../system/store-files.ts';
import { defineCommand } from '../command.ts';
import { usageError } from '../parse.ts';
import { GET_MODEL } from '../text/local-model.ts';

const NOT_LOCAL =
  'To use this hub from this machine, run `memhub login`, or give both the hub and your commands a separate --store.';

export const command = defineCommand({
  purpose: 'Run a hub in the foreground until Ctrl-C. A new one prints a link for its first admin.',
  args: {
    host: {
      type: 'string',
      default: '127.0.0.1',
      valueHint: 'ADDRESS',
      description: 'The address to listen on (default: 127.0.0.1)',
    },
    port: {
      type: 'string',
      valueHint: 'N',
      description: "The port; 0 takes any free one (default: the store's usual port)",
    },
    'database-url': {
      type: 'string',
      valueHint: 'URL',
      description: `Keep the data in PostgreSQL, which any number of hubs may share (or set ${DATABASE_VARIABLE})`,
    },
    'on-demand': { type: 'boolean', description: 'Exit when idle, as the local hub does' },
  },
  examples: [
    'memhub serve',
    'memhub serve --host 0.0.0.0 --port 3100 --store /srv/memhub',
    'memhub serve --database-url postgres://memhub@db.example.com/memhub',
  ],
  async run({ args, caller, json }) {
    if (args.port !== undefined && !(/^\d+$/.test(args.port) && Number(args.port) <= 65_535)) {
      throw usageError(`--port takes a number from 0 to 65535, not "${args.port}".`, 'For example: --port 3100');
    }
    const store = localStore(caller.flags, caller.env);
    const onDemand = args['on-demand'];
    // Opened now: an update may replace or delete the file while this hub runs.
    const program = openSync(RUNNING_FILE, 'r');
    try {
      const { settings } = await loadSettings(caller.env);
      // An on-demand hub starts unseen, so MEMHUB_DATABASE_URL must not silently replace an existing SQLite store.
      const inherited = onDemand && existsSync(databaseFile(store)) ? undefined : caller.env[DATABASE_VARIABLE];
      const databaseUrl = args['database-url'] ?? (inherited || undefined);
      const postgres = databaseUrl === undefined ? undefined : parseAddress(databaseUrl);
      const { url, setupUrl, obstacle, stopped } = await startHub({
        store,
        postgres,
        host: args.host,
        port: args.port === undefined ? undefined : Number(args.port),
        driver: settings.sqlite_driver,
        retention: {
          promptDays: settings.prompt_retention_days,
          auditDays: settings.audit_retention_days,
          observationDays: settings.observation_retention_days,
        },
        settings: liveSettings(caller.env),
        program: () => readWhole(program),
        offload,
        startModelProcess,
        purgeHome,
        publicUrl: settings.public_url,
        idleMs: onDemand ? settings.hub_idle_minutes * 60_000 : undefined,
      });
      // Printed here, because the command returns only when the hub stops.
      const warning = obstacle && `${obstacle} ${NOT_LOCAL}`;
      const status = {
        running: true,
        url,
        pid: process.pid,
        store,
        database: postgres?.shown,
        setup_url: setupUrl,
        warning,
      };
      process.stdout.write(
        `${json ? JSON.stringify(status) : `memhub serves ${postgres?.shown ?? store} at ${url}`}\n`,
      );
      if (setupUrl && !json)
        process.stdout.write(`To become its first admin, open this link within a day:\n${setupUrl}\n`);
      if (!json && !onDemand) process.stdout.write(`${joinText(settings.public_url)}\n`);
      if (warning && !json) process.stdout.write(`${warning}\n`);
      const lacksModel = settings.local_model === 'on' && glanceAtModel(settings.models_dir).condition !== 'present';
      if (lacksModel && !json) process.stdout.write(`${GET_MODEL}\n`);
      await stopped;
    } catch (error) {
      if (onDemand && !(await hubOf(store).find())) hubOf(store).reportFailure(error);
      throw error;
    } finally {
      closeSync(program);
    }
  },
  text: () => '',
});

function readWhole(descriptor: number): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(fstatSync(descriptor).size);
  readSync(descriptor, bytes, { position: 0 });
  return bytes;
}

function joinText(publicUrl?: string): string {
  return publicUrl
    ? `Members connect with: memhub setup --team ${quoteForSh(normaliseSite(publicUrl))}`
    : 'Members connect with `memhub setup --team URL`, at an address where they reach this hub.';
}
