// The team's hub on a PostgreSQL of its own, and what the two of them use. It reads Linux's /proc.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../support/free-port.mjs';
import { psql, startCluster } from '../../support/postgres-cluster.mjs';
import { User } from '../../support/scratch-user.mjs';
import { until } from './members.mjs';

const MS_PER_TICK = 10;

function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // It has just ended, and its parent has its time.
    return '';
  }
}

/** With that of the children that have ended. */
export function cpuMsOf(pid) {
  const ticks = readProc(pid, 'stat').split(') ').at(-1).split(' ').slice(11, 15);
  return MS_PER_TICK * sum(ticks.map(Number));
}

/** Proportional, so that what PostgreSQL's processes share counts once. */
const megabytesOf = (pid) => Number(/^Pss:\s+(\d+)/m.exec(readProc(pid, 'smaps_rollup'))?.[1] ?? 0) / 1024;
const sum = (values) => values.reduce((total, value) => total + value, 0);

export async function startServer() {
  const cluster = await startCluster({ isDurable: true });
  const [user, port] = [new User({ env: { MEMHUB_DATABASE_URL: cluster.url } }), await freePort()];
  const [url, sql] = [`http://127.0.0.1:${port}`, (statement) => psql(cluster.url, statement)];
  const data = sql('show data_directory');
  const postmaster = readFileSync(join(data, 'postmaster.pid'), 'utf8').split('\n')[0];
  const postgres = () => [postmaster, ...readProc(postmaster, `task/${postmaster}/children`).trim().split(' ')];
  let hub, key;

  async function start() {
    hub = user.begin(['serve', '--port', String(port), '--json']);
    await until(() => hub.output.stdout.includes('\n') || hub.exitCode !== null);
    if (hub.exitCode !== null) throw new Error(hub.output.stdout + hub.output.stderr);
    ({ key } = user.readJson(`${user.store}/hub.json`));
  }

  async function call(method, path, body, asKey = key) {
    const headers = { authorization: `Bearer ${asKey}` };
    const reply = await fetch(`${url}/api${path}`, { method, headers, body: body && JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${method} ${path}: ${await reply.text()}`);
    return reply.json();
  }

  async function logStatements(which) {
    sql(`alter system set log_statement = '${which}'`);
    sql('select pg_reload_conf()');
    await sleep(200);
  }

  return {
    url,
    sql,
    call,
    start,
    stop: () => (hub.kill(), hub.done),
    cpuMs: () => ({ hub: cpuMsOf(hub.pid), postgres: sum(postgres().map(cpuMsOf)) }),
    megabytes: () => ({ hub: megabytesOf(hub.pid), postgres: sum(postgres().map(megabytesOf)) }),
    async queriesDuring(work) {
      const logged = () =>
        readFileSync(join(data, '../log'), 'utf8').match(/LOG: {2}(statement|execute)/g)?.length ?? 0;
      await logStatements('all');
      const before = logged();
      await work();
      const queries = logged() - before;
      await logStatements('none');
      return queries;
    },
    close: () => user.close().finally(cluster.remove),
  };
}
