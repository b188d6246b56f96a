import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { NODE_LINK_PATH } from '../../../src/protocol/node-link.ts';
import { modelServer } from '../../support/model-server.ts';
import { PASSWORD, psql, startCluster } from '../../support/postgres-cluster.mjs';
import { describeWith } from '../../support/programs.ts';
import { newDatabase, serve } from '../../support/serving.ts';
import { userWithNode } from '../../support/tasks.ts';
import { eventually, newUser } from '../../support/user.ts';

/** They start together, on an empty database and with one home. */
async function twoReplicas(database = newDatabase(), env = {}) {
  const user = newUser({ env, spawn: true });
  const replicas = await Promise.all([
    serve(user, ['--database-url', database]),
    serve(user, [], { env: { MEMHUB_DATABASE_URL: database } }),
  ]);
  const { api_key: key } = await user.json(['key', 'create']);
  return { user, replicas, key, database };
}

/** A node that sends no heartbeat, so that only a wake-up can bring it a task. */
async function silentNode({ url }, key) {
  const socket = new WebSocket(url + NODE_LINK_PATH, { headers: { authorization: `Bearer ${key}` } });
  const heard = [];
  socket.on('message', (data) => heard.push(JSON.parse(data))).on('error', () => {});
  await once(socket, 'open');
  const facts = { node_key: 'n1', name: 'box', platform: 'linux', version: '1.0.0', machine: 'm1', slots: 9 };
  socket.send(JSON.stringify({ type: 'hello', ...facts }));
  await eventually(() => expect(heard).toMatchObject([{ type: 'welcome' }]));
  return heard;
}

const TASK = { prompt: 'echo across', agent: 'shell', cwd: '/' };

describeWith(['postgres'], 'two replicas', () => {
  test('a task queued on one runs on a node that is connected to the other', async () => {
    const { user, replicas, key, database } = await twoReplicas();
    const [one, two] = replicas;
    expect(replicas.map(({ warning }) => warning).filter(Boolean)).toEqual([expect.stringContaining('memhub login')]);
    expect(existsSync(join(user.store, 'hub.db'))).toBe(false);
    expect(psql(database, 'select count(*) from users')).toBe('1');

    const { user: worker } = await userWithNode({ env: { MEMHUB_BASE_URL: two.url, MEMHUB_API_KEY: key } });
    const args = ['task', 'run', 'echo across', '--agent', 'shell', '--base-url', one.url];
    expect(await worker.run(args)).toMatchObject({ code: 0, stdout: expect.stringContaining('across') });

    await serve(user, ['--database-url', database]);
    expect((await one.call(key, 'GET', '/runtime/sessions')).items).toMatchObject([{ status: 'open' }]);
  });

  test('killing one under load loses no acknowledged write, and a retry lands once', async () => {
    const { replicas, key, database } = await twoReplicas();
    const [doomed, survivor] = replicas;
    const acknowledged = [];
    let retries = 0;
    const writers = Array.from({ length: 8 }, async (_, writer) => {
      for (let n = 0; n < 25; n++) {
        const text = `writer${writer} note${n}`;
        // Every other write replaces one memory, so that a write applied twice, or lost, shows in its versions.
        const draft = { text, uri: n % 2 ? 'note://contended' : `note://${writer}/${n}` };
        const request = [key, 'POST', '/memories', draft, { 'idempotency-key': text }];
        await replicas[writer % 2].call(...request).catch((error) => {
          if (!doomed.child.killed || writer % 2) throw error;
          retries++;
          return survivor.call(...request);
        });
        if (acknowledged.push(text) === 80) doomed.child.kill('SIGKILL');
      }
    });
    await Promise.all(writers);

    expect(retries).toBeGreaterThan(0);
    const stored = psql(database, 'select text from memories union all select text from memory_versions');
    expect(stored.split('\n').toSorted()).toEqual(acknowledged.toSorted());
    expect(await survivor.call(key, 'POST', '/store/repair-edges', {})).toMatchObject({
      stray_passages: 0,
      unindexed_memories: 0,
    });
    expect(psql(database, 'select passages = (select count(*) from passages) from index_totals')).toBe('t');
  });

  test('what is asked of both at once happens once', async () => {
    const model = await modelServer();
    const env = { MEMHUB_MODEL_URL: model.url, MEMHUB_EMBEDDING_MODEL: 'small' };
    const { replicas, key, database } = await twoReplicas(newDatabase(), env);
    const statusesOf = (path, body) =>
      Promise.all([...replicas, ...replicas].map(async ({ send }) => (await send(key, 'POST', path, body)).status));
    expect((await statusesOf('/users', { name: 'member' })).toSorted()).toEqual([200, 400, 400, 400]);
    expect(await statusesOf('/memories', { text: 'Said by all' })).toEqual([200, 200, 200, 200]);
    expect(psql(database, 'select count(*) from memories')).toBe('1');

    const texts = ['The zeppelin docks at noon', 'Invoices are in cents'];
    await Promise.all(replicas.map(({ call }, n) => call(key, 'POST', '/memories', { text: texts[n] })));
    await eventually(() => expect(psql(database, 'select count(*) from model_results')).toBe('3'));
    expect(model.calls.flatMap(({ input }) => input).toSorted()).toEqual([
      'Invoices are in cents',
      'Said by all',
      'The zeppelin docks at noon',
    ]);
  });

  test('outlast a crash of their database, say so meanwhile, and wake each other again', async () => {
    const cluster = await startCluster();
    onTestFinished(cluster.remove);
    const { user, replicas, key } = await twoReplicas(cluster.url);
    const [one, two] = replicas;
    const readiness = () => Promise.all(replicas.map(async ({ url }) => (await fetch(`${url}/api/ready`)).status));
    await one.call(key, 'POST', '/memories', { text: 'before' });
    expect(await readiness()).toEqual([200, 200]);

    await cluster.crash();
    expect(await readiness()).toEqual([503, 503]);
    expect((await fetch(`${one.url}/api/health`)).status).toBe(200);
    expect(await user.json(['memorize', 'during'])).toMatchObject({
      status: 'queued',
      reason: { code: 'database_unavailable' },
    });
    const socket = new WebSocket(two.url + NODE_LINK_PATH, { headers: { authorization: `Bearer ${key}` } });
    await expect(once(socket, 'open')).rejects.toThrow('503');

    await cluster.start();
    expect(await readiness()).toEqual([200, 200]);
    await user.json(['memorize', 'after']);
    expect(psql(cluster.url, 'select text from memories order by id')).toBe('before\nduring\nafter');
    const heard = await silentNode(two, key);
    const { id } = await one.call(key, 'POST', '/tasks', TASK);
    await eventually(() => expect(heard.at(-1)).toMatchObject({ type: 'task', id }));

    for (const { child, logged } of replicas) {
      child.kill('SIGTERM');
      const { code, stdout, stderr } = await child.done;
      expect(code).toBe(0);
      expect(logged()).toContainEqual(
        expect.objectContaining({ level: 'error', message: expect.stringMatching(/^database: /) }),
      );
      for (const secret of [PASSWORD, encodeURIComponent(PASSWORD)]) expect(stdout + stderr).not.toContain(secret);
    }
    expect(psql(cluster.url, 'select count(*) from node_sessions where closed_at is null')).toBe('0');
  });
});
