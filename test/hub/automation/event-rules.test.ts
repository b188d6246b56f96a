import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { testFrom } from '../../support/programs.ts';
import { answer, hang, mockServer } from '../../support/servers.ts';
import { kill, UNTIL_GO, userWithNode } from '../../support/tasks.ts';
import { connectedUser, eventually, filesIn, newUser } from '../../support/user.ts';

/** Answers with each of these statuses in turn, and then with 200. */
async function receiver(...statuses) {
  const calls = [];
  const mock = await mockServer(async (request, response) => {
    calls.push({ headers: request.headers, url: request.url, body: await text(request) });
    response.writeHead(statuses.shift() ?? 200, { location: '/elsewhere' }).end();
  });
  return Object.assign(mock, { calls, types: () => calls.map(({ body }) => JSON.parse(body).type) });
}

const deliveriesOf = async (user) => (await user.json(['rule', 'deliveries'])).items;
const send = (user, event, options) => user.json(['hook', 'run', '--event', JSON.stringify(event)], options);

test('a webhook is signed, is tried again under one id, and tells no secret', async () => {
  const [user, hook] = [await connectedUser(), await receiver(302)];
  const cwd = await user.repo('shop', 'git@example.com:acme/shop.git');
  const address = `${hook.url}/hook/0123456789abcdef0123?token=abc`;
  const rule = await user.json(['rule', 'add', '--on', 'pre-exec', 'git push*', '--notify', address], { cwd });

  await user.shell('git status', { cwd });
  await user.shell('git push', { cwd: user.cwd });
  await user.shell('cd . && git push https://dev:made-up-Pw-4821@example.com/shop', { cwd });
  await eventually(async () => expect(await deliveriesOf(user)).toMatchObject([{ status: 'delivered', attempts: 2 }]));
  const [first, second] = hook.calls;
  expect([hook.calls.length, second.url, second.body, second.headers['webhook-id']]).toEqual([
    2,
    '/hook/0123456789abcdef0123?token=abc',
    first.body,
    first.headers['webhook-id'],
  ]);
  expect(new Webhook(rule.secret).verify(second.body, second.headers)).toMatchObject({
    type: 'pre_exec',
    text: 'claude asked to run a command in shop.',
    data: { rule_id: rule.id, repo: 'example.com/acme/shop', command: expect.stringContaining('git push') },
  });
  expect(() => new Webhook(rule.secret).verify(`${second.body} `, second.headers)).toThrow();
  expect(second.body).not.toContain('made-up-Pw');

  const shown = await Promise.all(
    [
      ['rule', 'list'],
      ['request', 'GET', '/activities'],
    ].map((args) => user.json(args)),
  );
  expect(shown[0].items).toMatchObject([{ id: rule.id, action: 'notify', on: 'pre_exec' }]);
  for (const secret of [rule.secret, '0123456789abcdef', 'token=abc'])
    expect(JSON.stringify(shown)).not.toContain(secret);
  // Released clients refuse a list that holds any other kind of rule.
  expect((await user.json(['request', 'GET', '/rules'])).items).toEqual([]);
});

test('each chat service gets its own body, with no mention in it, and its refusal is no delivery', async () => {
  const said = 'memhub: claude finished a turn in @\u200Ball !here a_b.';
  const card = { type: 'message', attachments: [{ content: { body: [{ inlines: [{ text: said }] }] } }] };
  const asText = { msgtype: 'text', text: { content: said } };
  // prettier-ignore
  const services = [
    ['/open-apis/bot/v2/hook/a', { msg_type: 'text', content: { text: said } }, '{"code":0}', [200, '{"code":19024,"msg":"Key Words Not Found"}'], 'Lark: error 19024: Key Words Not Found'],
    ['/robot/send?access_token=a', asText, '{"errcode":0}', [200, '{"errcode":310000,"errmsg":"sign not match"}'], 'DingTalk: error 310000: sign not match'],
    ['/cgi-bin/webhook/send?key=a', asText, '{"errcode":0}', [200, '{"errcode":93000,"errmsg":"invalid webhook url"}'], 'WeCom: error 93000: invalid webhook url'],
    ['/services/T1/B1/a', { text: said, mrkdwn: false }, 'ok', [404, 'no_service'], 'HTTP 404 from Slack: no_service'],
    ['/api/webhooks/123456789012345678/a?wait=true', { content: said.replace('_', '\\_'), allowed_mentions: { parse: [] } }, '{}', [404, '{"message":"Unknown Webhook","code":10015}'], 'HTTP 404 from Discord: error 10015: Unknown Webhook'],
    ['/webhookb2/a', card, '1', [200, 'Microsoft Teams endpoint returned HTTP error 429'], 'Teams: Microsoft Teams endpoint returned HTTP error 429'],
    ['/workflows/a/triggers/manual/paths/invoke?sig=a', card, '', [401, ''], 'HTTP 401'],
    ['/v1/spaces/A/messages?key=a', { text: said }, '{}', [400, '{"error":{"code":400,"message":"Bad key"}}'], 'HTTP 400 from Google Chat: Bad key'],
  ];
  const bodies = {};
  let isRefusing = true;
  const chat = await mockServer(async (request, response) => {
    const [, , accepted, refused] = services.find(([path]) => path === request.url);
    bodies[request.url] = JSON.parse(await text(request));
    answer(...(isRefusing ? refused : [200, accepted]))(request, response);
  });
  const user = newUser();
  for (const [path] of services)
    await user.json(['rule', 'add', '--on', 'stop', '--notify', chat.url + path.replace('?wait=true', '')]);
  await send(user, { type: 'stop', agent: 'claude', project: '@all <!here> a_b' });

  const outcomes = async () => (await deliveriesOf(user)).map(({ status, error }) => `${status} ${error}`).toSorted();
  await eventually(async () => expect(await outcomes()).toEqual(services.map((row) => `pending ${row[4]}`).toSorted()));
  isRefusing = false;
  expect(bodies).toMatchObject(Object.fromEntries(services));
  expect(bodies[services.at(-1)[0]]).toEqual({ text: said });
  await eventually(async () => expect(await outcomes()).toEqual(services.map(() => 'delivered null')));
});

testFrom('ci', 'a receiver that hangs holds up no hook, and the queue outlasts a killed hub', async () => {
  const [user, hook] = [await connectedUser({ spawn: true }), await receiver()];
  const { handle } = hook;
  hook.handle = hang;
  await user.json(['memorize', 'The staging database is on port 6543']);
  await user.json(['rule', 'add', '--on', 'prompt', '--notify', hook.url]);
  expect(await user.recalled('which port is the staging database on?')).toContain('6543');
  await eventually(() => expect(hook.requests).toHaveLength(1));
  expect(await user.recalled('what port has the staging database?')).toContain('6543');
  await eventually(async () => expect(await deliveriesOf(user)).toHaveLength(2));

  await kill(user, 'hub');
  hook.handle = handle;
  await eventually(() => expect(hook.calls).toHaveLength(2), 60_000);
  expect(new Set(hook.calls.map(({ headers }) => headers['webhook-id'])).size).toBe(2);
  expect(hook.calls.map(({ body }) => body).join()).not.toContain('staging');
});

test('410, or removing the rule, ends the attempts; a rule that is added twice is one', async () => {
  const [user, gone, down] = [newUser(), await receiver(410), await mockServer(answer(500))];
  const add = (url) => user.json(['rule', 'add', '--on', 'stop', '--notify', url]);
  await add(gone.url);
  const [rule, again] = [await add(down.url), await add(down.url)];
  expect(again.id).toBe(rule.id);
  await send(user, { type: 'stop' });
  await eventually(async () =>
    expect(await deliveriesOf(user)).toMatchObject([
      { status: 'pending', error: 'HTTP 500' },
      { status: 'failed', error: 'HTTP 410', attempts: 1 },
    ]),
  );
  await user.json(['rule', 'remove', rule.id]);
  expect((await deliveriesOf(user))[0]).toMatchObject({ status: 'failed', next_attempt_at: null });
  expect((await user.json(['rule', 'list'])).items).toHaveLength(1);
});

test('a rule that makes no sense is refused with its reason', async () => {
  const user = newUser();
  const cases = [
    [['--notify', 'https://example.com'], 2, '--on'],
    [['--on', 'stopped', '--task', 'x'], 2, 'session_end'],
    [['--on', 'stop', '--deny', 'x', '--reason', 'y'], 2, '--notify or --task'],
    [['--on', 'stop', '--task', 'x', '--notify', 'https://example.com'], 2, 'either'],
    [['--on', 'stop', '--notify', 'file:///notes'], 1, 'must be an address'],
    [['--on', 'stop', '--notify', 'https://a:b@example.com'], 1, 'no user name'],
    [['--on', 'stop', 'git*', '--task', 'x'], 1, 'no command'],
  ];
  for (const [flags, code, cause] of cases)
    expect(JSON.stringify(await user.json(['rule', 'add', ...flags], { code }))).toContain(cause);
});

test('a member may add a follow-up but no webhook, and reaches no task or node of another', async () => {
  const { user, queue } = await userWithNode();
  const task = await queue('true');
  await user.json(['user', 'add', 'member']);
  const { api_key: key } = await user.json(['key', 'create', '--user', 'member']);

  const as = (...args) => [...args, '--api-key', key];
  expect((await user.error(as('rule', 'add', '--on', 'stop', '--notify', 'https://example.com'))).code).toBe(
    'forbidden',
  );
  await user.json(as('rule', 'add', '--on', 'stop', '--task', 'Review it'));
  for (const verb of ['logs', 'cancel']) expect((await user.error(as('task', verb, task.id))).code).toBe('not_found');
  const queued = as('task', 'run', 'true', '--agent', 'shell', '--node', task.node_key, '--detach');
  expect((await user.error(queued)).code).toBe('not_found');
  expect((await user.json(as('task', 'list'))).items).toEqual([]);
});

testFrom(
  'ci',
  "a follow-up runs where the event was, a task's own events start none, and few wait at once",
  async () => {
    const { user, run } = await userWithNode({ env: { MEMHUB_TASK_SLOTS: '1' } });
    await user.json(['install', '--agent', 'claude']);
    const hook = await receiver();
    await user.json(['rule', 'add', '--on', 'stop', '--notify', hook.url]);
    await user.json(['rule', 'add', '--on', 'stop', '--task', `touch followed; ${UNTIL_GO}`, '--agent', 'shell']);
    const tasks = async () => (await user.json(['task', 'list'])).items;

    // Through the Runtime's socket, and in a process of its own.
    const stop = `echo '{"hook_event_name":"Stop","cwd":"${user.cwd}"}' |`;
    await run(`${stop} ${user.launcher} hook handle claude; ${stop} ${user.command.join(' ')} hook handle claude`);
    await eventually(() => expect(hook.types()).toEqual(['stop', 'stop']));
    expect(await tasks()).toHaveLength(1);

    await user.hook({ hook_event_name: 'Stop' });
    await eventually(() => expect(Object.keys(filesIn(user.cwd))).toEqual(['followed']));
    const { dispatch, call } = await user.api();
    for (let count = 0; count < 12; count++)
      await dispatch({ type: 'stop', cwd: user.cwd, repo: `folder:${user.cwd}` });
    const skipped = async () =>
      (await call('GET', '/activities')).items.filter(({ action }) => action === 'task.skipped');
    await eventually(async () => expect(await skipped()).toHaveLength(2));
    expect((await tasks()).filter(({ status }) => status === 'queued')).toHaveLength(10);
  },
);
