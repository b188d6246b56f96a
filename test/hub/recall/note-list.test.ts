import fc from 'fast-check';
import { expect, test } from 'vitest';
import { titleFrom, uriFrom } from '../../../src/hub/memory/naming.ts';
import { gistOf } from '../../../src/hub/recall/note-gists.ts';
import { newHub } from '../../support/hub.ts';
import { newTeam } from '../../support/team.ts';

const SHOP = { repo: 'example.com/acme/shop', branch: 'main' };
const listIn = (boot) => /^## Notes.*(?=\n<\/memhub-boot>)/ms.exec(boot)?.[0] ?? '';
const linesIn = (boot) => listIn(boot).split('\n').slice(1);
const refIn = (line) => line.split(' ')[0];

async function shop(count = 0, fieldsOf = () => ({})) {
  const hub = await newHub();
  const rows = Array.from({ length: count }, (_, index) => ({
    uri: `note://${index}`,
    text: `Shard ${index} of Kafka is rebalanced at night, when the warehouse has closed`,
    created_at: new Date(Date.UTC(2026, 0, 1, 0, index)).toISOString(),
    ...fieldsOf(index),
  }));
  await hub.call('POST', '/import', { rows, ...SHOP });
  return { ...hub, boot: async (more) => (await hub.dispatch({ type: 'session_start', ...SHOP, ...more })).context };
}

test.each([
  ['Refund webhooks need an idempotency key; the provider retries.', undefined, false, ''],
  ['Need an idempotency key.', 'Refund webhooks', false, 'Need an idempotency key'],
  ['Refund webhooks need a key.', 'Refund webhooks', false, 'need a key'],
  ['**No XIB** — all UI is `programmatic`.', 'Key Conventions', true, 'No XIB — all UI is programmatic'],
  ['QuickGridView is an overlay.', 'Quick Grid', true, 'QuickGridView is an overlay'],
  ['只在周二下午发版。', '发版窗口', false, '只在周二下午发版'],
])('the gist of "%s" adds to its URI', (text, title = titleFrom(text), isShared, gist) => {
  expect(gistOf({ text, title, tags: '[]' }, uriFrom(title, SHOP.repo), isShared)).toBe(gist);
});

test('a gist is one short, well-formed line', () => {
  const pieces = fc.constantFrom('a', 'word ', '\n', '\u2028', '\u0085', '汉字', '。', '😀', '**', '[x](y)', 'ﬁ', '. ');
  const texts = fc.array(pieces, { size: 'medium' }).map((parts) => parts.join(''));
  const property = fc.property(texts, texts, fc.boolean(), (text, title, isShared) => {
    const gist = gistOf({ text, title, tags: '[]' }, uriFrom(title, SHOP.repo), isShared);
    expect(gist).not.toMatch(/[\n\u2028\u0085]/);
    expect([gist.isWellFormed(), Buffer.byteLength(gist) <= 66]).toEqual([true, true]);
  });
  fc.assert(property, { seed: 1 });
});

test('votes and use lead, the newest follow, and the rest are counted and summed up', async () => {
  const voted = (votes) => ({ feedback: { votes, voted_at: '2026-02-01T00:00:00Z' } });
  const usages = { 0: voted(1), 1: { use_count: 2 }, 2: { use_count: 90, ...voted(-1) }, 399: voted(-1) };
  const { boot } = await shop(400, (index) => ({ usage: usages[index], cues: ['zeppelin'] }));
  const text = await boot();
  const lines = linesIn(text);
  expect(lines.slice(0, 4).map(refIn)).toEqual(['note://0', 'note://1', 'note://398', 'note://397']);
  expect(text).not.toMatch(/note:\/\/(2|399) |zeppelin/);
  expect(lines.at(-1)).toMatch(new RegExp(`^${401 - lines.length} more, .*Kafka`));
  expect(Buffer.byteLength(listIn(text))).toSatisfy((bytes) => bytes > 2700 && bytes <= 3000);
});

test('a new note is listed among many that are used', async () => {
  const { boot, save } = await shop(200, () => ({ usage: { use_count: 3 } }));
  const { uri } = await save('Invoices are rounded half to even.', SHOP);
  expect(linesIn(await boot()).map(refIn)).toContain(uri);
});

test('the list takes only what standing orders and the handoff leave, in whole lines', async () => {
  const { boot, save, call } = await shop(60);
  const whole = linesIn(await boot());
  const [orders, handoff] = ['Be brief. '.repeat(150).trim(), 'Next: backfill. '.repeat(30).trim()];
  await save(orders, { uri: 'preferences://user' });
  await call('POST', '/handoffs', { text: handoff, ...SHOP });
  for (let max_bytes = 3600; max_bytes <= 6000; max_bytes += 150) {
    const text = await boot({ max_bytes });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(max_bytes);
    for (const part of [orders, handoff]) expect(text).toContain(part);
    const listed = linesIn(text).filter((line) => line.startsWith('note:'));
    expect(listed).toEqual(whole.slice(0, listed.length));
    if (max_bytes > 4000) expect(listed).not.toEqual([]);
  }
});

test('each line opens its own note, and a shared one names its author', async () => {
  const { one, two } = await newTeam();
  await one.call('POST', '/knowledge-bases', { name: 'team', visibility: 'team' });
  const shared = await one.save('Deploys go out on Mondays.', { uri: 'note://deploys', kb: 'team', ...SHOP });
  await two.save('I deploy on Fridays.', { uri: 'note://deploys', ...SHOP });
  await two.save('The port is 80.', { uri: 'note://port', ...SHOP });
  await two.save('The port is 81.', { uri: 'note://port', scope: 'branch', ...SHOP });
  const long = await two.save('Its address is long.', { uri: `note://${'x'.repeat(400)}`, ...SHOP });
  await one.save('A private remark.', SHOP);
  const { context } = await two.call('POST', '/agent-hooks/dispatch', { type: 'session_start', ...SHOP });
  expect(linesIn(context)).toEqual([
    `${long.id} Its address is long`,
    'note://port The port is 81',
    'note://deploys I deploy on Fridays',
    `${shared.id} [by one, in team] Deploys go out on Mondays`,
  ]);
});

test('a note that an agent opens from the list counts as used, once a session', async () => {
  const hub = await shop(30);
  const open = (ref, session) =>
    hub.call('GET', `/memories/${encodeURIComponent(ref)}?${new URLSearchParams({ ...SHOP, ...session })}`);
  for (const session of ['one', 'one', 'one']) await open('note://3', { session });
  for (const session of ['one', 'two']) await open('note://2', { session });
  await open('note://1');
  expect(
    linesIn(await hub.boot())
      .slice(0, 3)
      .map(refIn),
  ).toEqual(['note://2', 'note://3', 'note://29']);
});
