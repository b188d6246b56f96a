// The two kinds of member, and a proxy that counts one's bytes.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { ROOT, User } from '../../support/scratch-user.mjs';
import { installedUser } from '../speed/user.mjs';

const PATIENCE_MS = 20 * 60_000;

/** Returns the time at which it held. */
export async function until(holds, everyMs = 25) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await holds()); await sleep(everyMs))
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${holds}`);
  return Date.now();
}

/** Installed, with its own local hub. `join` starts a Runtime that follows the team. */
export async function realMember() {
  const user = await installedUser({});
  const api = await user.api();
  return {
    ...api,
    user,
    async join({ url, key }) {
      user.write('.memhub/credentials.json', { team_url: url, team_api_key: key });
      await user.json(['runtime', 'start', '--no-startup']);
    },
    async isInStep() {
      return Boolean((await api.call('GET', '/connections?connector=team')).items[0]?.synced_at);
    },
    async has(uri) {
      const reply = await api.send('GET', `/memories/${encodeURIComponent(uri)}?all=true`);
      await reply.arrayBuffer();
      return reply.ok;
    },
  };
}

/** They start at these cursors, as if they had had their first sync. */
export async function lightMembers(members, cursors, version) {
  const user = new User();
  const outfile = join(user.tmp, 'light-members.cjs');
  await build({
    absWorkingDir: ROOT,
    entryPoints: ['test/bench/team/light-members.mjs'],
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    define: { BUILD_VERSION: JSON.stringify(version) },
    outfile,
    logLevel: 'error',
  });
  const child = user.start([process.execPath, outfile], { input: `${JSON.stringify({ members, cursors })}\n` });
  const times = new Map();
  let failure;
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { all, at, problem } = JSON.parse(line);
    if (problem) failure = problem;
    else times.set(all, at);
  });
  void child.done.then(({ stderr }) => (failure ??= stderr || 'They have ended.'));
  return {
    user,
    pid: child.pid,
    /** The time at which the last of them had it. */
    async allHave(what) {
      await until(() => failure || times.has(what));
      if (failure) throw new Error(`The light members: ${failure}`);
      return times.get(what);
    },
  };
}

export async function countingProxy(hubUrl) {
  const bytes = { up: 0, down: 0 };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: new URL(hubUrl).port, host: '127.0.0.1', noDelay: true });
    for (const [from, to, way] of [
      [near, far, 'up'],
      [far, near, 'down'],
    ]) {
      from.on('data', ({ length }) => (bytes[way] += length)).pipe(to);
      from.on('error', () => {}).on('close', () => to.destroy());
    }
  });
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, bytes };
}
