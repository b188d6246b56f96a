import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { Notifier } from '../../../src/hub/db/notifier.ts';
import { ChangeWatcher } from '../../../src/hub/sync/change-watcher.ts';
import { ACCESS_CLOCK, NODE_LINK_PATH } from '../../../src/protocol/node-link.ts';
import { newHub } from '../../support/hub.ts';
import { describeWith } from '../../support/programs.ts';
import { newDatabase, serve } from '../../support/serving.ts';
import { newTeam } from '../../support/team.ts';
import { eventually, newUser } from '../../support/user.ts';

/** It sends no heartbeat, so only a wake-up can tell it of a change. Returns the ids that it has been told of. */
async function follow(url, key) {
  const socket = new WebSocket(url + NODE_LINK_PATH, { headers: { authorization: `Bearer ${key}` } });
  onTestFinished(() => socket.terminate());
  const hello = { type: 'hello', node_key: 'n', name: 'box', platform: 'linux', version: '1.0.0', follows: true };
  const told = [];
  await new Promise((welcomed) =>
    socket
      .on('error', () => {})
      .on('open', () => socket.send(JSON.stringify(hello)))
      .on('message', (data) => welcomed(told.push(...(JSON.parse(data).kbs ?? [])))),
  );
  return told;
}

test("a member is told nothing of a knowledge base that they cannot read, nor of other people's access", async () => {
  const { url, admin, one } = await newTeam();
  const ids = {};
  for (const [name, visibility] of Object.entries({ open: 'team', closed: 'members' })) {
    ids[name] = (await admin.call('POST', '/knowledge-bases', { name, visibility })).id;
    await admin.call('GET', `/sync/changes?kb=${name}`);
  }
  const told = await follow(url, one.key);
  await admin.call('POST', '/knowledge-bases/closed/members', { user: 'two', role: 'reader' });
  for (const kb of ['closed', 'open']) await admin.save('The zeppelin docks at noon', { kb });
  await eventually(() => expect(told).toEqual([ids.open]));
  expect((await one.call('GET', '/sync/access')).knowledge_bases).toMatchObject([{ name: 'open' }]);

  await admin.call('POST', '/knowledge-bases/closed/members', { user: 'one', role: 'reader' });
  await admin.save('The ferry leaves at dusk', { kb: 'closed' });
  await eventually(() => expect(told.toSorted()).toEqual([ACCESS_CLOCK, ids.open, ids.closed].toSorted()));
});

test('the other replicas are told of a write that this one has already noticed for its own followers', async () => {
  const { actor, call, save } = await newHub();
  const [sent, heard] = [[], []];
  const notifier = new Notifier({ listen() {}, notify: (topic) => sent.push(topic) }, new AbortController().signal);
  const watcher = new ChangeWatcher(actor.db, notifier, true, expect.unreachable);
  await call('GET', '/sync/changes?kb=private');
  await watcher.follow((kbs) => heard.push(...kbs));
  await save('The zeppelin docks at noon');
  notifier.notify('changes');
  await eventually(() => expect(heard).toHaveLength(1));
  watcher.afterWrite();
  await eventually(() => expect(sent).toHaveLength(2));
  await watcher.close();
});

describeWith(['postgres'], 'two replicas', () => {
  test("a write on one wakes the other's followers", async () => {
    const [user, flags] = [newUser({ spawn: true }), ['--database-url', newDatabase()]];
    const [one, two] = await Promise.all([serve(user, flags), serve(user, flags)]);
    const { api_key: key } = await user.json(['key', 'create']);
    const told = await follow(two.url, key);
    const { id } = await one.call(key, 'POST', '/knowledge-bases', { name: 'team', visibility: 'team' });
    await eventually(() => expect(told).toEqual([ACCESS_CLOCK]));
    await two.call(key, 'GET', '/sync/changes?kb=team');
    await one.call(key, 'POST', '/memories', { text: 'The zeppelin docks at noon', kb: 'team' });
    await eventually(() => expect(told).toEqual([ACCESS_CLOCK, id]));
  });
});
