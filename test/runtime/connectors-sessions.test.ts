import { appendFileSync, cpSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assistant, edit, linesOf, user as typed } from '../support/claude-records.mjs';
import { eventually, newUser, write } from '../support/user.ts';

const SHOP = 'example.com/acme/shop';
const turn = (word, ...between) => [typed(`ask ${word}`), ...between.flat(), assistant(`About ${word}.`)];
const fileOf = (user, id) => user.path(`.claude/projects/slug/${id}.jsonl`);
const begin = (user, id, cwd, ...turns) => write(fileOf(user, id), linesOf(turns, { cwd }));
const grow = (user, id, cwd, ...turns) => appendFileSync(fileOf(user, id), linesOf(turns, { cwd }));
const sync = (user, ...flags) => user.json(['connector', 'sync', 'sessions', ...flags]);
const stored = (user, id) => user.json(['request', 'GET', `/history/${id}?max_chars=1000000`]);
const asked = async (user, id) =>
  (await stored(user, id)).entries.flatMap(({ kind, text, turn: n }) =>
    kind === 'asked' ? `${n} ${text.slice(4)}` : [],
  );

test('a transcript is followed as it grows, shrinks and is deleted', async () => {
  const user = newUser();
  const shop = await user.repo("Li's shop", `https://${SHOP}.git`);
  const file = begin(user, 'one', join(shop, 'src'), turn('a', edit(join(shop, 'src/cart.ts'))), [typed('ask b')]);
  expect(await sync(user)).toMatchObject({ ok: true, created: 1 });
  expect(await stored(user, 'one')).toMatchObject({
    repo: SHOP,
    branch: 'main',
    resume: `cd '${shop.replace("'", "'\\''")}/src' && claude --resume one`,
    files: [{ path: 'src/cart.ts', edited: true }],
  });

  // A change before the last turn shows whether that part is read again.
  write(file, user.read(file).replace('ask a', 'ask z'));
  grow(user, 'one', shop, [assistant('About b.')], turn('c'), ['{"type":"user","cut']);
  expect(await sync(user)).toMatchObject({ updated: 1, skipped_records: 1 });
  expect(await asked(user, 'one')).toEqual(['0 a', '1 b', '2 c']);
  expect((await stored(user, 'one')).entries).toHaveLength(6);
  const { mtimeMs } = statSync(file);
  expect(await sync(user)).toMatchObject({ unchanged: 1, details: [] });
  await sync(user, '--full');
  expect([await asked(user, 'one'), statSync(file).mtimeMs]).toEqual([['0 z', '1 b', '2 c'], mtimeMs]);

  begin(user, 'one', shop, turn('d'));
  await sync(user);
  begin(user, 'one', shop, turn('longer'), turn('e'));
  await sync(user);
  rmSync(file);
  await sync(user, '--full');
  expect(await asked(user, 'one')).toEqual(['0 longer', '1 e']);
  expect((await user.run(['connector', 'list'])).stdout).toMatch(
    /sessions: off, synced just now, 1 item\n.*\.claude\/projects/,
  );
});

test('a long session arrives whole, a bad one stops no other, and a forgotten one stays out', async () => {
  const user = newUser();
  const turns = Array.from({ length: 40 }, (_, n) => turn(n, assistant(`It is ${n}. ${'Some words. '.repeat(400)}`)));
  begin(user, 'long', user.cwd, ...turns);
  begin(user, 'x'.repeat(201), user.cwd, turn('a'));
  expect(await user.json(['connector', 'sync', 'sessions'], { code: 1 })).toMatchObject({ created: 1, failed: 1 });
  expect(await asked(user, 'long')).toEqual(turns.map((_, n) => `${n} ${n}`));

  rmSync(fileOf(user, 'x'.repeat(201)));
  await user.json(['request', 'DELETE', '/history/long']);
  grow(user, 'long', user.cwd, turn('more'));
  for (const flags of [[], ['--full']]) expect(await sync(user, ...flags)).toMatchObject({ created: 0, updated: 0 });
  expect((await user.json(['request', 'GET', '/history'])).sessions).toBe(0);
});

test('a store that is restored from a backup gets what it lacks', async () => {
  const user = newUser();
  begin(user, 'one', user.cwd, turn('a'));
  await sync(user);
  await user.json(['hub', 'stop']);
  cpSync(user.store, user.path('backup'), { recursive: true, filter: (path) => !path.endsWith('/lock') });
  grow(user, 'one', user.cwd, turn('b'), turn('c'));
  begin(user, 'two', user.cwd, turn('d'));
  await sync(user);
  await user.json(['hub', 'stop']);
  rmSync(user.store, { recursive: true });
  cpSync(user.path('backup'), user.store, { recursive: true });
  expect(await sync(user)).toMatchObject({ created: 1, updated: 1 });

  // The hub now has fewer turns than the position says.
  const fewer = { agent: 'claude', session_id: 'one', cwd: '/', resume: '', ended_at: new Date(), turns: [] };
  await user.json(['request', 'POST', '/history', '--body', JSON.stringify({ sessions: [fewer] })]);
  grow(user, 'one', user.cwd, turn('e'));
  expect(await sync(user)).toMatchObject({ updated: 1, pending: 0 });
  expect(await asked(user, 'one')).toEqual(['0 a', '1 b', '2 c', '3 e']);
});

test('turns made during a pause never come in, nor anything while memhub is off there', async () => {
  const user = newUser();
  const [shop, blog, off] = [await user.repo('shop'), await user.repo('blog'), await user.repo('off')];
  write(join(off, 'memhub.config.jsonc'), { enabled: false });
  begin(user, 'off', off, turn('hidden'));
  begin(
    user,
    'shop',
    shop,
    turn('before'),
    turn('elsewhere').map((record) => ({ ...record, cwd: off })),
  );
  await user.json(['pause']);
  grow(user, 'shop', shop, [typed('ask secret'), { type: 'ai-title', aiTitle: 'A secret in the title' }]);
  expect(await sync(user)).toMatchObject({ created: 0, skipped: 1 });
  await user.json(['resume']);
  await user.json(['pause', '--repo'], { cwd: shop });
  grow(user, 'shop', shop, turn('secret'));
  begin(user, 'blog', blog, turn('meanwhile'));
  expect(await sync(user)).toMatchObject({ created: 1, skipped: 2 });
  await user.json(['resume', '--repo'], { cwd: shop });
  await user.json(['connector', 'list']);
  grow(user, 'shop', shop, [assistant('A late answer to the secret.')], turn('after'));

  for (const flags of [[], ['--full']]) {
    expect(await sync(user, ...flags)).toMatchObject({ skipped: 1 });
    expect(await asked(user, 'shop')).toEqual(['0 before', '1 after']);
    expect(JSON.stringify(await stored(user, 'shop'))).not.toContain('secret');
  }
});

test('a session keeps its project when its worktree is deleted, or it starts outside one', async () => {
  const user = newUser();
  const shop = await user.repo('shop', `https://${SHOP}.git`);
  const [listed, seen] = [user.path('listed'), await user.repo('clone', `https://${SHOP}.git`)];
  await user.git(shop, 'worktree', 'add', '-q', listed);
  rmSync(listed, { recursive: true });
  const folders = { listed, seen, inner: join(shop, '.claude/worktrees/fix'), named: user.path('worktrees/shop/fix') };
  for (const [id, cwd] of Object.entries(folders)) begin(user, id, cwd, turn('a', edit(join(cwd, 'src/a.ts'))));
  begin(user, 'lost', user.path('gone'), turn('a'));
  const moved = edit(join(shop, 'src/a.ts')).map((record) => ({ ...record, cwd: shop }));
  utimesSync(begin(user, 'home', user.home, turn('a', moved)), 1e9, 1e9);
  await sync(user);
  rmSync(seen, { recursive: true });
  await sync(user, '--full');
  for (const id of [...Object.keys(folders), 'home'])
    expect(await stored(user, id), id).toMatchObject({ repo: SHOP, files: [{ path: 'src/a.ts' }] });
  expect((await stored(user, 'lost')).repo).toBe(`folder:${user.path('gone')}`);
});

test('a remote hub gets nothing until the connector is enabled for it', async () => {
  const [user, { flags, call }] = [newUser(), await newUser().api()];
  begin(user, 'one', user.cwd, turn('a'));
  await user.json(['connector', 'enable', 'sessions']);
  await sync(user);
  expect((await user.error(['connector', 'sync', 'sessions', ...flags])).hint).toContain('connector enable sessions');
  expect([(await call('GET', '/history')).sessions, (await call('GET', '/connections')).items]).toEqual([0, []]);
  await user.json(['connector', 'enable', 'sessions', ...flags]);
  expect(await sync(user, ...flags)).toMatchObject({ created: 1 });
});

test('setup names it and shows what it found, and then each turn is added as it ends', async () => {
  const user = newUser({ spawn: true });
  begin(user, 'one', user.cwd, turn('a'));
  const { stdout, stderr } = await user.run(['setup', '--agent', 'claude', '--yes', '--no-startup']);
  expect(stderr + stdout).toMatch(
    /sessions, on: it reads .*~\/\.claude\/projects[^]*History: 1 past session .*1 of them here/,
  );
  grow(user, 'one', user.cwd, turn('b'));
  begin(user, 'silent', user.cwd, turn('c'));
  await user.hook(
    { hook_event_name: 'UserPromptSubmit', session_id: 'silent', prompt: 'ask c' },
    { env: { MEMHUB_ENABLED: 'false' } },
  );
  await user.hook({ hook_event_name: 'Stop' });
  await eventually(async () => expect(await asked(user, 'one')).toEqual(['0 a', '1 b']));
  await sync(user);
  expect((await user.json(['request', 'GET', '/history'])).sessions).toBe(1);
});

test('an upgrade turns nothing on, and says once how to', async () => {
  const user = newUser();
  begin(user, 'one', user.cwd, turn('a'));
  const steps = async () => (await user.json(['self', 'refresh'])).next_steps;
  expect([await steps(), await steps()]).toEqual([[expect.stringContaining('connector enable sessions')], []]);
  expect((await user.json(['connector', 'list'])).items.at(-1)).toMatchObject({ name: 'sessions', enabled: false });
});
