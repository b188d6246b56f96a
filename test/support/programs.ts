// Outside programs that some suites need.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, test } from 'vitest';
import which from 'which';
import { glanceAtModel } from '../../src/system/model-files.ts';
import { runsAt } from './levels.ts';
import { PG_CTL } from './postgres-cluster.mjs';
import { IS_POSTGRES_RUN, ON_POSTGRES, ON_SQLITE } from './postgres.ts';

const inTools = (path) => fileURLToPath(new URL(`../../.ci/tools/${path}`, import.meta.url));
const ifPresent = (path) => (existsSync(path) ? path : undefined);
const onPath = (name) => which.sync(name, { nothrow: true, path: `${process.env.PATH}:/usr/sbin:/sbin` }) ?? undefined;

export const PROGRAMS = {
  codex: ifPresent(inTools('node_modules/.bin/codex')),
  claude: ifPresent(inTools('node_modules/.bin/claude')),
  opencode: ifPresent(inTools(`node_modules/opencode-linux-${process.arch}/bin/opencode`)),
  opencode2: ifPresent(inTools(`node_modules/@opencode/cli-linux-${process.arch}/bin/opencode`)),
  pi: ifPresent(inTools('node_modules/.bin/pi')),
  gemini: ifPresent(inTools('node_modules/.bin/gemini')),
  copilot: ifPresent(inTools(`node_modules/@github/copilot-linux-${process.arch}/copilot`)),
  openclaw: ifPresent(inTools('../slow-tools/node_modules/.bin/openclaw')),
  dsh: ifPresent(inTools('../slow-tools/node_modules/.bin/dsh')),
  hermes: ifPresent(inTools('hermes/bin/hermes')),
  deno: ifPresent(inTools('node_modules/deno/deno')),
  'a current Node': ifPresent(inTools('node/bin/node')),
  verdaccio: ifPresent(inTools('node_modules/verdaccio/bin/verdaccio')),
  playwright: ifPresent(inTools('node_modules/playwright-core/index.mjs')),
  pwsh: ifPresent(inTools('powershell/powershell/pwsh')),
  actionlint: ifPresent(inTools('actionlint/bin/actionlint')),
  compose: ifPresent(inTools('compose/bin/docker-compose')),
  'the local model': glanceAtModel(inTools('models')).condition === 'present' ? inTools('models') : undefined,
  postgres: PG_CTL,
  'Node for Windows': ifPresent(inTools('windows-node/node.exe')),
  ...Object.fromEntries(
    'bash busybox chromium curl dash fish ip npm nsenter python3 shellcheck sqlite3 systemctl systemd-analyze tmux unshare wget wine wineserver zsh'
      .split(' ')
      .map((name) => [name, onPath(name)]),
  ),
};

/** The level from which a suite that needs the program runs. Any other program is light enough for every run. */
const HEAVY = {
  ci: 'codex,claude,opencode,opencode2,postgres,chromium,pwsh,verdaccio,deno,a current Node,actionlint,compose'.split(
    ',',
  ),
  slow: 'pi,gemini,copilot,openclaw,dsh,hermes,wine'.split(','),
};

function defineFrom(define, level, name, ...rest) {
  if (runsAt(level)) return define(name, ...rest);
  const script = level === 'slow' ? '.ci/run-slow' : '.ci/run';
  return define.skip(`${name} (runs with TEST_LEVEL=${level}, as in ${script})`, ...rest);
}

/** `test`, from that level on. Below it the test is skipped, and its name says how to run it. */
export const testFrom = (level, ...rest) => defineFrom(test, level, ...rest);

/**
 * `describe`, for a suite that needs these programs. A missing one skips it in a quick run, and fails any other.
 * It runs from the level of its heaviest program, or from a later one: `describeWith(['npm'], name, { from: 'ci' }, body)`.
 */
export function describeWith(needed, name, ...rest) {
  const [body, { from } = {}] = rest.toReversed();
  const isDue = (each) => each === from || needed.some((program) => HEAVY[each].includes(program));
  const level = ['slow', 'ci'].find(isDue) ?? 'quick';
  const missing = needed.filter((program) => !PROGRAMS[program]).join(', ');
  if (!missing || !runsAt(level)) return defineFrom(describe, level, name, body);
  const reason = `${name} (needs ${missing}: run ${level === 'slow' ? 'TEST_LEVEL=slow ' : ''}.ci/install-tools)`;
  if (runsAt('ci')) throw new Error(reason);
  process.stderr.write(`skipped: ${reason}\n`);
  return describe.skip(reason, body);
}

/** Runs a suite once on each SQLite driver. `body` gets the options for `newUser`. `{ from }` is the second driver's level. */
export function describeOnBothDrivers(name, ...rest) {
  const [body, level = {}] = rest.toReversed();
  if (IS_POSTGRES_RUN) return void describe(name, () => body(ON_POSTGRES, 'postgres'));
  describe(`${name} (wasm driver)`, () => body({ env: { MEMHUB_SQLITE_DRIVER: 'wasm' } }, 'sqlite-wasm'));
  describeWith(['a current Node'], `${name} (node:sqlite)`, level, () =>
    body({ runtime: [PROGRAMS['a current Node']] }, 'sqlite-node'),
  );
}

/** `test`, but left out of the run on PostgreSQL: for what is about SQLite's files, or asks nothing more of a database. */
export const testOnSqlite = IS_POSTGRES_RUN ? () => {} : test;

/** For a file that is not among the hub's suites: runs a suite on SQLite and on PostgreSQL. `body` gets the options for `newUser`. */
export function describeOnEachDatabase(name, body) {
  describe(`${name} (SQLite)`, () => body(ON_SQLITE));
  describeWith(['postgres'], `${name} (PostgreSQL)`, () => body(ON_POSTGRES));
}
