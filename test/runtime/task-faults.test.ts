import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { IS_POSTGRES_RUN } from '../support/postgres.ts';
import { testFrom } from '../support/programs.ts';
import { mockServer, passTo } from '../support/servers.ts';
import { kill, strays, UNTIL_GO, userWithNode } from '../support/tasks.ts';
import { eventually, newUser, write } from '../support/user.ts';

const COUNTED = 'echo run >> runs';
const runsOf = (user) => readFileSync(join(user.cwd, 'runs'), 'utf8');

async function comesBack(user, resident, oldPid) {
  await eventually(async () =>
    expect([null, undefined, oldPid]).not.toContain((await user.json([resident, 'status'])).pid),
  );
}

testFrom('ci', 'the hub is killed, then the Runtime: each comes back, and each task ran once', async () => {
  const { user, follow, queue, run, reaches } = await userWithNode({ spawn: true });
  const counting = follow(`${COUNTED}; i=0; while [ ! -e go ]; do i=$((i+1)); echo $i; sleep 0.02; done; echo "of $i"`);
  for (let kills = 0; kills < 2; kills++) {
    const seen = counting.output.stdout.length;
    await eventually(() => expect(counting.output.stdout.length).toBeGreaterThan(seen));
    await comesBack(user, 'hub', await kill(user, 'hub'));
  }
  write(join(user.cwd, 'go'), '');
  const { code, stdout } = await counting.done;
  const total = Number(/of (\d+)/.exec(stdout)[1]);
  expect([code, stdout]).toEqual([0, `${Array.from({ length: total }, (_, i) => `${i + 1}\n`).join('')}of ${total}\n`]);

  const doomed = await queue(`${COUNTED}; (setsid sleep 911 &); echo ready; sleep 912`);
  await reaches(doomed, { output: 'ready\n' });
  await comesBack(user, 'runtime', await kill(user, 'runtime'));
  await reaches(doomed, { status: 'lost', reason: expect.stringContaining('died'), output: 'ready\n' });
  await eventually(() => expect(strays(user)).toEqual([]));
  await run('true');
  expect(runsOf(user)).toBe('run\nrun\n');
});

if (!IS_POSTGRES_RUN)
  testFrom('ci', "when a task's own process is killed with the Runtime, the next Runtime clears up", async () => {
    const { user, queue, reaches } = await userWithNode();
    const task = await queue('echo ready; sleep 913');
    await reaches(task, { output: 'ready\n' });
    const WORKER = /memhub\.js runtime work/;
    user.signal('SIGSTOP', WORKER);
    await kill(user, 'runtime');
    user.signal('SIGKILL', WORKER);
    await eventually(() => expect(user.processes().join()).not.toMatch(WORKER));
    expect(strays(user).join()).toContain('sleep 913');
    expect(await user.json(['task', 'logs', task.id, '--follow'], { code: 1 })).toMatchObject({ status: 'lost' });
    expect(strays(user)).toEqual([]);
  });

if (!IS_POSTGRES_RUN)
  testFrom(
    'ci',
    'an ending that the hub missed outlasts the Runtime, and a restored hub gets no second run',
    async () => {
      const { user, queue, reaches } = await userWithNode();
      await user.json(['runtime', 'stop']);
      const task = await queue(`${COUNTED}; ${UNTIL_GO}`);
      await user.json(['hub', 'stop']);
      const backup = user.path('backup');
      const copyDatabase = (from, to) => {
        for (const name of readdirSync(from).filter((file) => /^hub\.db(-wal)?$/.test(file)))
          cpSync(join(from, name), join(to, name));
      };
      copyDatabase(user.store, backup);

      await user.json(['runtime', 'start']);
      await eventually(() => expect(runsOf(user)).toBe('run\n'));
      await user.json(['hub', 'stop']);
      write(join(user.cwd, 'go'), '');
      await eventually(() => expect(user.read('.memhub/runtime.log')).toContain(`${task.id}: succeeded`));
      await kill(user, 'runtime');
      await user.json(['runtime', 'start']);
      await reaches(task, { status: 'succeeded' });

      await user.json(['hub', 'stop']);
      rmSync(join(user.store, 'hub.db-wal'), { force: true });
      copyDatabase(backup, user.store);
      await reaches(task, { status: 'succeeded', reason: expect.stringContaining('not run again') });
      expect(runsOf(user)).toBe('run\n');
    },
  );

// The hub waits 25 s before it gives a node up.
testFrom('slow', 'behind a proxy: a node that is cut off is reported, comes back, and has the last word', async () => {
  const { url, key, call } = await newUser().api();
  const proxy = await mockServer(passTo(url));
  const tunnels = [];
  let isOpen = true;
  proxy.server.on('connect', async (request, socket) => {
    tunnels.push({ socket, to: request.url, at: performance.now() });
    socket.on('error', () => {});
    if (!isOpen) return socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    const onward = connect(new URL(url).port, '127.0.0.1').on('error', () => socket.destroy());
    await once(onward, 'connect');
    socket.on('close', () => onward.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(onward).pipe(socket);
  });
  const env = { MEMHUB_BASE_URL: 'http://hub.test:8080', MEMHUB_API_KEY: key, HTTP_PROXY: proxy.url };
  const { user, queue, reaches } = await userWithNode({ env });
  const task = await queue(`${COUNTED}; echo before; ${UNTIL_GO}; echo after`);
  await reaches(task, { output: 'before\n' });
  expect(tunnels.map(({ to }) => to)).toEqual(['hub.test:8080']);

  isOpen = false;
  tunnels[0].socket.destroy();
  write(join(user.cwd, 'go'), '');
  const lost = { status: 'lost', reason: expect.stringContaining('offline') };
  await eventually(async () => expect(await call('GET', `/tasks/${task.id}`)).toMatchObject(lost), 60_000);
  // Pauses that double from a quarter of a second.
  expect(tunnels.length).toBeGreaterThan(3);
  expect(tunnels.length).toBeLessThan(15);

  isOpen = true;
  const ended = async () => expect((await call('GET', `/tasks/${task.id}`)).status).toBe('succeeded');
  await eventually(ended, 60_000);
  await reaches(task, { output: 'before\nafter\n', reason: null });
  expect(runsOf(user)).toBe('run\n');
});
