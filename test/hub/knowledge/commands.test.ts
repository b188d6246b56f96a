import { expect, test } from 'vitest';
import { eventually, newUser } from '../../support/user.ts';

const NOTES = {
  cache: 'The checkout service uses Redis and PostgreSQL.',
  eviction: 'redis evicts carts after 30 minutes, so never keep orders there.',
  refunds: 'Refund webhooks need an idempotency key; the provider retries for 3 days.',
  signing: 'Refund webhooks are signed. `verifySignature` is defined in src/pay/sign.ts, see [[Payment Gateway]].',
  replay: 'To replay refund webhooks, run `npm run replay`. ECONNRESET there means the tunnel is down.',
  staging: 'The staging database is on port 6543.',
  orders: '订单服务依赖支付网关，退款接口必须带幂等键。',
};

async function withNotes() {
  const user = newUser({ atHome: true });
  const api = await user.api();
  await api.call('POST', '/import', {
    rows: Object.entries(NOTES).map(([name, text]) => ({ uri: `note://${name}`, text })),
  });
  return { user, api };
}

const urisOf = (items) => items.map(({ uri }) => uri);

test("with no model, answers are memory's own sentences, or say that there is none", async () => {
  const { user, api } = await withNotes();
  const ask = (question) => api.call('POST', '/query', { question });
  expect((await user.run(['query', 'which port is the staging db on?'])).stdout).toBe(
    `${NOTES.staging} [1]\n\n[1] note://staging  (just now)\n`,
  );
  expect(await ask('退款接口需要什么？')).toMatchObject({ mode: 'extractive', sources: [{ uri: 'note://orders' }] });
  for (const unknown of ['What is the capital of France?', 'which port is the staging Kafka on?', '发票怎么开？'])
    expect((await ask(unknown)).sources, unknown).toEqual([]);

  const filler = 'This part is about something else, at some length. '.repeat(12);
  await user.json(['ingest', '--uri', 'doc://ferry'], {
    input: `# Ferry\n\n${filler}\n\nTo book a cabin, run:\n\n\`\`\`\nferry book --cabin\n\`\`\`\n\n${filler}`,
  });
  expect((await ask('how do I book a cabin?')).answer).toBe('To book a cabin, run: [1]\n```\nferry book --cabin\n```');
  const steps = '1. Stop the booking service.\n2. Run:\n   ```\n   pgbackrest restore\n   ```\n3. Start PgBouncer.';
  await user.json(['ingest'], {
    input: `# Restoring a backup\n\n${steps}\n\n# Fares\n\n| Class | Price |\n|-|-|\n| Child | 60 |\n| Adult | 120 |`,
  });
  expect((await ask('how do I restore a backup?')).answer).toMatch(
    /^1. Stop the booking service.\n2. Run:\n {3}pgbackrest restore\n3. Start PgBouncer. \[1\]/,
  );
  expect((await ask('what is the adult price?')).answer).toContain('Class: Adult | Price: 120');
  expect(await ask('are staging snapshots encrypted?')).toMatchObject({
    sources: [],
    closest: [{ uri: 'note://staging' }],
  });
  const page = await user.json(['synthesize', 'refund', 'webhooks']);
  expect(urisOf(page.sources).toSorted()).toEqual(['note://refunds', 'note://replay', 'note://signing']);
  expect(page.answer.split('\n')).toHaveLength(3);
});

test('entities and relations name their memory, stay in scope, and go with it', async () => {
  const { user, api } = await withNotes();
  const entity = (name) => api.call('GET', `/entities?name=${encodeURIComponent(name)}`);
  await api.save('The billing service uses Redis.', { repo: 'example.com/other' });
  const redis = await user.json(['entity', 'REDIS']);
  expect(redis).toMatchObject({ name: 'Redis', type: 'name', total: 2 });
  expect(redis.relations[0]).toEqual({
    memory_id: expect.any(String),
    from: 'checkout service',
    type: 'uses',
    to: 'Redis',
    uri: 'note://cache',
    evidence: NOTES.cache,
    mode: 'rule',
  });
  expect(await user.json(['entity', 'redis', '--all'])).toMatchObject({ total: 3 });
  for (const [name, type] of Object.entries({
    verifySignature: 'identifier',
    'src/pay/sign.ts': 'path',
    ECONNRESET: 'error',
    'payment gateway': 'link',
    幂等键: 'term',
    Kafka: null,
  }))
    expect((await entity(name)).type, name).toBe(type);
  expect((await user.json(['relations', '订单服务'])).relations[0]).toMatchObject({
    type: 'depends_on',
    to: '支付网关',
    uri: 'note://orders',
  });

  const [named, linked] = [
    await api.save('The zeppelin is moored by dockMaster'),
    await api.save('dockMaster sleeps on Sundays'),
  ];
  expect(await user.uris('zeppelin')).toEqual([named.uri]);
  expect(await user.json(['search', 'zeppelin', '--hybrid'])).toMatchObject({
    results: [{ uri: named.uri }, { uri: linked.uri }],
    hybrid: 'graph',
    notice: expect.stringContaining('No embedding model'),
  });

  await api.save('The checkout service uses Memcached.', { uri: 'note://cache' });
  expect((await entity('checkout service')).relations).toMatchObject([{ to: 'Memcached' }]);
  await user.json(['forget', 'note://signing', '--purge', '--yes']);
  expect(Object.values(user.stored()).filter((bytes) => /verifysignature/i.test(bytes.toString('latin1')))).toEqual([]);
});

test('opening and feedback move the ranking, within bounds', async () => {
  const user = newUser();
  const { save, find, call, dispatch } = await user.api();
  const [older, newer] = [await save('The zeppelin docks in Hamburg'), await save('The zeppelin docks in Lisbon')];
  const order = async (query = 'zeppelin docks') => urisOf(await find(query));
  expect(await order()).toEqual([newer.uri, older.uri]);
  const { query_id } = await user.json(['search', 'zeppelin']);
  await user.json(['get', older.uri, '--query-id', query_id]);
  expect(await order()).toEqual([older.uri, newer.uri]);
  expect(await user.json(['feedback', older.uri, 'Negative'])).toMatchObject({ votes: -1 });
  expect(await order()).toEqual([newer.uri, older.uri]);

  const poor = await save('A long list of things to buy, with a toy zeppelin somewhere near its end');
  for (let vote = 0; vote < 5; vote++) await call('POST', '/feedback', { ref: poor.uri, signal: 'positive' });
  expect(await call('POST', '/feedback', { ref: poor.uri, signal: 'positive' })).toMatchObject({
    votes: 3,
    weight: 1.3,
  });
  expect((await order('zeppelin docks Lisbon'))[0]).toBe(newer.uri);
  expect((await dispatch({ type: 'prompt', prompt: 'fix the list' })).context).toBeUndefined();
  expect(await user.error(['feedback', poor.uri, 'great'], { code: 2 })).toMatchObject({
    hint: expect.stringContaining('positive'),
  });
});

test('what found nothing is a gap until memory can answer it', async () => {
  const { user, api } = await withNotes();
  await api.find('kafka retention');
  await api.call('POST', '/query', { question: 'What is the Kafka retention?' });
  await api.find('invoice numbering password=made-up-Pw-4821');
  await api.find('refund webhooks');
  await api.find('refund webhooks', { tags: ['none'] });
  await api.dispatch({ type: 'prompt', prompt: 'paint the bikeshed' });
  expect((await user.json(['gaps'])).items).toMatchObject([
    { query: 'What is the Kafka retention?', count: 2 },
    { query: 'invoice numbering password=[REDACTED]', count: 1 },
  ]);
  await api.save('Kafka retention is 7 days.');
  expect((await user.json(['gaps'])).items).toHaveLength(1);
});

test('a save names the memory that it repeats or replaces, and --supersedes retires it', async () => {
  const { user, api } = await withNotes();
  for (const [text, uri, relation] of [
    [
      'Refund webhooks need an idempotency key because the provider retries for 3 days',
      'note://refunds',
      'near_duplicate',
    ],
    ['The staging database is on port 7000.', 'note://staging', 'likely_replaced'],
    ['The checkout service no longer uses Redis.', 'note://cache', 'likely_replaced'],
    ['订单服务现在不再依赖支付网关。', 'note://orders', 'likely_replaced'],
    ['Refund emails are sent by the notifier, in the language of the customer.'],
    ['The staging cluster is rebuilt every night.'],
    ['The staging queue is on host 6543.'],
  ]) {
    const saved = await api.save(text);
    expect(
      saved.similar?.map((similar) => [similar.uri, similar.relation]),
      text,
    ).toEqual(uri && [[uri, relation]]);
    await api.call('DELETE', `/memories/${saved.id}`);
  }

  const text = 'The staging database is on port 7001.';
  expect((await user.run(['memorize', text])).stdout).toContain('--supersedes note://staging');
  const successor = await user.json(['memorize', text, '--supersedes', 'note://staging']);
  expect(successor).toMatchObject({ supersedes: { uri: 'note://staging' } });
  expect((await user.json(['recall', 'which port is the staging database on?'])).injected).toEqual([successor.uri]);
  expect((await api.dispatch({ type: 'session_start' })).context).not.toContain('note://staging');
  expect(await user.json(['get', 'note://staging'])).toMatchObject({
    text: NOTES.staging,
    superseded_by: successor.id,
  });
  expect(await user.error(['memorize', text, '--supersedes', successor.uri])).toMatchObject({ code: 'invalid_input' });
  expect(await user.error(['memorize', 'orphan', '--supersedes', 'note://none'])).toMatchObject({ code: 'not_found' });
  await user.json(['restore', 'note://staging']);
  expect(await user.uris('6543')).toEqual(['note://staging']);
});

test('a review comes back later the better it went', async () => {
  const { user, api } = await withNotes();
  await user.json(['ingest', 'a document is not drilled']);
  expect(await user.json(['review', '--limit', '2'])).toMatchObject({ total: 7, items: { length: 2 }, next_due: null });
  const days = [];
  for (const [name, rating] of Object.entries({ cache: 'again', eviction: 'hard', refunds: 'good', signing: 'easy' }))
    days.push((await api.call('POST', '/reviews', { ref: `note://${name}`, rating })).interval_days);
  expect(days).toEqual([1, 2, 3, 8]);
  expect(await user.json(['review', 'mark', 'note://refunds', 'GOOD'])).toMatchObject({ reviews: 2 });
  expect(urisOf((await user.json(['review'])).items)).toEqual(['note://replay', 'note://staging', 'note://orders']);

  await user.json(['hub', 'stop']);
  const later = user.write(
    'later.cjs',
    'const { now } = Date; Date = class extends Date { static now = () => now() + 36 * 3600e3; constructor(...a) { super(...(a.length ? a : [Date.now()])); } };',
  );
  const hub = user.start([process.execPath, '--require', later, user.command.at(-1), 'serve', '--port', '0'], {
    input: null,
  });
  await eventually(() => expect(hub.output.stdout).toContain('serves'));
  expect((await user.json(['review'])).items[0]).toMatchObject({ uri: 'note://cache', reviews: 1 });
});

test('stats, topics and daily tell what is there', async () => {
  const { user, api } = await withNotes();
  await api.call('POST', '/import', { rows: [{ text: 'An old note', created_at: '2025-03-31T23:30:00Z' }] });
  await user.json(['handoff', 'Halfway through the refunds']);
  await api.dispatch({ type: 'prompt', agent: 'codex', prompt: 'add a handler for refund webhooks' });
  expect((await api.call('GET', '/agents')).items).toMatchObject([{ name: 'codex', prompts: 1 }]);
  await api.find('kafka retention');
  expect(await user.json(['stats'])).toMatchObject({
    total_nodes: 9,
    by_origin: { import: 8, cli: 1 },
    last_7_days: { prompts: 1, prompts_with_recall: 1, searches: 1, unanswered: 1 },
  });
  expect((await user.json(['topics'])).items).toMatchObject([{ name: 'Refund webhooks', memories: 3 }]);
  expect(await user.json(['daily'])).toMatchObject({
    created: { total: 7 },
    handoffs: { length: 1 },
    gaps: [{ query: 'kafka retention' }],
  });
  const inShanghai = await user.run(['daily', '--date', '2025-04-01'], { env: { TZ: 'Asia/Shanghai' } });
  expect(inShanghai.stdout).toMatch(/^2025-04-01: [^]*New \(1\)\n {2}An old note/);
  expect(await user.error(['daily', '--date', '2025-02-30'], { code: 2 })).toMatchObject({ code: 'usage' });
});

test('skills are listed at boot, within its limit', async () => {
  const user = newUser({ atHome: true });
  const { call, dispatch, send } = await user.api();
  const text = '---\nname: Release Checklist\ndescription: When cutting a release\n---\nTag, then push.';
  expect(await call('POST', '/skills', { text })).toMatchObject({
    name: 'release-checklist',
    uri: 'skill://release-checklist',
  });
  await user.json(['memorize', '--uri', 'skill://Triage'], {
    input: '---\ndescription: For a new bug\n---\nReproduce it.',
  });
  expect((await dispatch({ type: 'session_start' })).context).toMatch(
    /- Triage: For a new bug\n- release-checklist: When cutting a release\n</,
  );
  expect(await call('GET', '/skills/Release%20Checklist')).toMatchObject({ text });
  await call('DELETE', '/skills/Triage');
  expect((await call('GET', '/skills')).items).toHaveLength(1);
  expect((await send('POST', '/skills', { text: 'nameless' })).status).toBe(400);

  const long = (word) => `${word} `.repeat(2000);
  const rows = [1, 2, 3].map((index) => ({ text: long(`zeppelin${index} zeppelin hangar`) }));
  for (let index = 0; index < 40; index++)
    rows.push({ uri: `skill://s${index}`, title: '技能'.repeat(200), text: 'x' });
  await call('POST', '/import', { rows: [...rows, { uri: 'preferences://user', text: long('brief') }] });
  const { context } = await dispatch({ type: 'prompt', with_boot: 'once', prompt: 'zeppelin hangar 存档' });
  expect(context).toMatch(/## Skills[^]*<recall[^]*<memhub-save>/);
  expect(Buffer.byteLength(context)).toBeLessThan(9000);
});
