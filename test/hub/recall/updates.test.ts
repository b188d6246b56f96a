import { expect, test } from 'vitest';
import { newHub } from '../../support/hub.ts';
import { newTeam } from '../../support/team.ts';
import { newUser } from '../../support/user.ts';

const SHOP = { repo: 'example.com/acme/shop', branch: 'main' };
const YARN = 'Use yarn workspaces to install the storefront dependencies.';
const PNPM = 'We switched from yarn to pnpm.';
const IN_OLD_WORDS = 'install the storefront dependencies in the workspaces';
const port = (number, where = 'staging') => `The ${where} database is on port ${number}.`;
const ABOUT_PORT = 'which port is the staging database on?';
const urisIn = ({ context = '' }) => context.match(/(?<=^[\d.]+ \| )\S+/gm) ?? [];

async function shop() {
  const hub = await newHub();
  const prompt = (text, more) => hub.dispatch({ type: 'prompt', prompt: text, ...SHOP, ...more });
  return {
    ...hub,
    prompt,
    note: (name, text, more) => hub.save(text, { uri: name && `note://${name}`, ...SHOP, ...more }),
    recalled: async (text, more) => urisIn(await prompt(text, more)),
    boot: async () => (await hub.dispatch({ type: 'session_start', ...SHOP })).context,
  };
}

test("the newer note answers in the older one's words, everywhere, until it is edited or forgotten", async () => {
  const { note, recalled, boot, find, call } = await shop();
  const older = await note('yarn', YARN);
  const newer = await note('pnpm', PNPM);
  expect(newer.similar).toMatchObject([{ uri: 'note://yarn', relation: 'likely_replaced' }]);
  expect(await recalled(IN_OLD_WORDS)).toEqual(['note://pnpm']);
  expect(await boot()).not.toContain('note://yarn');
  const marked = { uri: 'note://yarn', likely_replaced_by: 'note://pnpm' };
  expect(await find('storefront', SHOP)).toMatchObject([{ uri: 'note://pnpm' }, marked]);
  expect(await call('GET', `/memories/${older.id}`)).toMatchObject(marked);
  expect((await call('POST', '/query', { question: IN_OLD_WORDS, ...SHOP })).answer).toBe(`${PNPM} [1]`);

  await note('pnpm', 'Invoices are numbered by year.');
  expect(await recalled(IN_OLD_WORDS)).toEqual(['note://yarn']);
  await note('pnpm', PNPM);
  expect(await recalled(IN_OLD_WORDS)).toEqual(['note://pnpm']);
  await call('DELETE', `/memories/${newer.id}`);
  expect(await recalled(IN_OLD_WORDS)).toEqual(['note://yarn']);
});

test('an older note that says more follows the newer with a mark', async () => {
  const { note, prompt, boot, call } = await shop();
  await note('old', `${port(5433)} Reach it through the bastion.`);
  await note('new', port(6543));
  const reply = await prompt(ABOUT_PORT);
  expect(urisIn(reply)).toEqual(['note://new', 'note://old']);
  for (const shown of [reply.context, await boot()]) expect(shown).toContain('[likely replaced by note://new]');
  const { answer } = await call('POST', '/query', { question: ABOUT_PORT, ...SHOP });
  expect(answer).toMatch(/^The .* 6543.*\(Likely replaced\) The .* 5433/s);
});

test("a command in the older note's words brings the newer", async () => {
  const { note, dispatch } = await shop();
  await note('old', 'Use yarn, not npm.');
  await note('new', PNPM);
  const reply = await dispatch({ type: 'pre_exec', command: 'npm install', ...SHOP });
  expect(urisIn(reply)[0]).toBe('note://new');
});

test('a chain ends at what was said last, and a new tag says nothing', async () => {
  const { note, recalled } = await shop();
  const first = await note(undefined, port(5433));
  await note('second', port(6543));
  await note('third', 'staging 数据库端口改为 7000。');
  await note('second', port(6543), { tags: ['db'] });
  expect(await recalled(ABOUT_PORT)).toEqual(['note://third']);
  await note(undefined, port(5433));
  expect(await recalled(ABOUT_PORT)).toEqual([first.uri]);
});

test('an import goes by its dates, and leaves both environments', async () => {
  const { call, recalled } = await shop();
  const rows = [
    { uri: 'note://new', text: port(6543), created_at: '2026-05-01T00:00:00Z' },
    { uri: 'note://old', text: port(5433), created_at: '2026-01-01T00:00:00Z' },
    { uri: 'note://production', text: port(5432, 'production'), created_at: '2026-03-01T00:00:00Z' },
  ];
  await call('POST', '/import', { rows, ...SHOP });
  expect((await recalled('the staging and production database port')).toSorted()).toEqual([
    'note://new',
    'note://production',
  ]);
  await call('POST', '/import', { rows: [{ text: port(5433), created_at: '2026-06-01T00:00:00Z' }], ...SHOP });
  expect((await recalled(ABOUT_PORT))[0]).toBe('note://old');
});

test('a long backlog is finished by backfill', async () => {
  const { call, recalled } = await shop();
  const others = Array.from({ length: 498 }, (_, index) => ({ text: `k${index}` }));
  await call('POST', '/import', { rows: [{ text: YARN }, { uri: 'note://pnpm', text: PNPM }, ...others], ...SHOP });
  expect(await call('POST', '/backfill', {})).toMatchObject({ remaining: 0 });
  expect(await recalled(IN_OLD_WORDS)).toEqual(['note://pnpm']);
});

test("a note counts only where it is seen, and a general one does not unseat a project's own", async () => {
  const { note, recalled, find } = await shop();
  await note('old', port(5433));
  await note('branch', port(6543), { scope: 'branch', branch: 'next' });
  await note('elsewhere', port(7000), { repo: 'example.com/acme/blog' });
  await note('global', port(8000), { scope: 'global' });
  expect((await recalled(ABOUT_PORT)).toSorted()).toEqual(['note://global', 'note://old']);
  expect(await recalled(ABOUT_PORT, { branch: 'next' })).not.toContain('note://old');
  expect((await find('5433', { ...SHOP, all: true }))[0]).not.toHaveProperty('likely_replaced_by');
});

test("a teammate's note marks the user's own if it is shared, and never hides it", async () => {
  const { one, two } = await newTeam();
  await one.call('POST', '/knowledge-bases', { name: 'ops', visibility: 'team' });
  await two.call('POST', '/memories', { uri: 'note://mine', text: port(5433) });
  await one.call('POST', '/memories', { uri: 'note://secret', text: port(7000) });
  const recall = () => two.call('POST', '/agent-hooks/dispatch', { type: 'prompt', prompt: ABOUT_PORT });
  expect((await recall()).context).not.toContain('replaced');
  await one.call('POST', '/memories', { uri: 'note://ours', text: port(6543), kb: 'ops' });
  expect((await recall()).context).toContain('note://mine | [likely replaced by note://ours]');
});

test('restore says that both hold, also in an export, and a later note still counts', async () => {
  const [user, other] = [newUser(), newUser()];
  const injected = async (who) => (await who.json(['recall', ABOUT_PORT])).injected.toSorted();
  for (const number of [5433, 6543])
    await user.json(['memorize', port(number), '--uri', `note://${number}`, '--scope', 'global']);
  expect((await user.run(['list'])).stdout).toContain('likely replaced by note://6543');
  await user.json(['restore', 'note://5433']);
  await other.json(['import', '-'], { input: (await user.run(['export'])).stdout });
  for (const who of [user, other]) expect(await injected(who)).toEqual(['note://5433', 'note://6543']);
  await user.json(['memorize', port(7000), '--uri', 'note://7000', '--scope', 'global']);
  expect(await injected(user)).toEqual(['note://7000']);
});

test('near-duplicates take one place, in a session too, and hygiene merges them', async () => {
  const { note, recalled, boot, call } = await shop();
  const copy = await note('short', 'Refund webhooks need an idempotency key.', {
    tags: ['refunds'],
    cues: ['paid twice'],
  });
  const kept = await note('long', 'Refund webhooks always require an idempotency key.', { tags: ['api'] });
  await note('old', port(5433));
  await note('new', port(6543));
  const inSession = { session_id: 'one' };
  expect(await recalled('refund webhooks idempotency key', inSession)).toHaveLength(1);
  expect(await recalled('do refund webhooks always require an idempotency key?', inSession)).toEqual([]);
  expect((await boot()).match(/note:\/\/(short|long)/g)).toHaveLength(1);

  expect(await call('POST', '/store/hygiene', { apply: true })).toMatchObject({
    findings: [{ uri: 'note://short', problem: 'near_duplicate', kept: 'note://long' }],
    likely_replaced: [{ uri: 'note://old', likely_replaced_by: 'note://new' }],
  });
  expect(await call('GET', `/memories/${kept.id}`)).toMatchObject({ tags: ['api', 'refunds'], cues: ['paid twice'] });
  expect(await call('POST', `/memories/${copy.id}/restore`, {})).toMatchObject({
    tags: ['refunds'],
    status: 'updated',
  });
});
