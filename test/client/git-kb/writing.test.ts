import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ASKS_REFUNDS, checkoutOf, REFUNDS } from '../../support/git-kb.ts';
import { connect } from '../../support/mcp-client.ts';
import { newUser, write } from '../../support/user.ts';

const TO_GIT = ['memorize', '--kb', 'git'];

test('a save writes one readable file, under a name that every disk takes', async () => {
  const { user, cwd, json, read, names, put } = await checkoutOf();
  const saved = await json([...TO_GIT, REFUNDS, '-t', 'Refund keys', '--tag', 'payments', '--cue', 'paid twice']);
  expect(saved).toMatchObject({ status: 'created', notes: ['Commit .memhub/memories/refund-keys.md to share it.'] });
  expect(read('refund-keys.md')).toBe(
    `---\ntitle: Refund keys\ntags:\n  - payments\ncues:\n  - paid twice\n---\n\n${REFUNDS}\n`,
  );
  expect(await json(['get', saved.id])).toMatchObject({ uri: 'git://refund-keys', git_file: saved.git_file });
  expect((await json([...TO_GIT, REFUNDS])).status).toBe('unchanged');

  put('Deploys.MD', 'Only on Tuesdays.');
  await json([...TO_GIT, '-t', 'deploys', `Run ${cwd}/ship.sh with ${user.home}/.env and password=hunter2hunter2.`]);
  await json([...TO_GIT, '-t', 'NUL', 'A device.']);
  await json([...TO_GIT, '商品缓存：提交之后再删除。']);
  expect(names()).toEqual([
    'Deploys.MD',
    'deploys-2.md',
    'nul-note.md',
    'refund-keys.md',
    '商品缓存-提交之后再删除.md',
  ]);
  expect(read('deploys-2.md')).toContain('Run ./ship.sh with ~/.env and password=[REDACTED]');

  write(join(cwd, '.gitignore'), '.memhub\n');
  expect((await json([...TO_GIT, 'Nobody sees this.'])).notes.join()).toMatch(/git ignores/);
});

test('what no file can hold is refused, and nothing is written outside the working tree', async () => {
  const { user, cwd, error, names } = await checkoutOf();
  for (const [args, cause] of [
    [['--scope', 'global'], /scope global/],
    [['--pin'], /pinned/],
    [['--uri', 'preferences://user'], /plain note/],
    [['--file', '/etc/hosts'], /outside/],
    [['x'.repeat(40_000)], /32 KB/],
  ])
    expect((await error([...TO_GIT, 'Text.', ...args])).message).toMatch(cause);
  expect(names()).toEqual([]);
  expect((await user.error([...TO_GIT, 'Text.'])).message).toMatch(/git repository/);

  const outside = join(user.tmp, 'outside');
  mkdirSync(outside);
  symlinkSync(outside, join(cwd, '.memhub'));
  expect((await error([...TO_GIT, 'Text.'])).message).toMatch(/\.memhub is a link/);
  expect(readdirSync(outside)).toEqual([]);

  await user.repo(user.home);
  user.write('.memhub/memories/a.md', REFUNDS);
  expect((await user.error([...TO_GIT, 'Text.'], { cwd: user.home })).message).toMatch(/own home/);
  expect(await user.uris('refund', { cwd: user.home })).toEqual([]);
});

test('save, edit, forget and restore act on the file, with the hub away', async () => {
  const user = newUser();
  const { flags } = await user.api();
  await user.json(['hub', 'stop']);
  const { json, read, names } = await checkoutOf(user, 'shop', flags);
  const { uri } = await json([...TO_GIT, '-t', 'Port', 'Staging listens on 8443.']);
  await json(['edit', uri, 'Staging listens on 9443.', '--tag', 'ops']);
  const edited = '---\ntitle: Port\ntags:\n  - ops\n---\n\nStaging listens on 9443.\n';
  expect(read('port.md')).toBe(edited);
  await json(['forget', uri]);
  expect(names()).toEqual([]);
  await json(['restore', uri]);
  expect(read('port.md')).toBe(edited);
  await json(['forget', '.memhub/memories/port.md']);
  await json(['forget', uri, '--purge', '--yes']);
  expect(Object.values(user.stored(user.path('.memhub/backups'))).join()).not.toContain('9443');
});

test('edit --kb moves a memory either way, and leaves one copy', async () => {
  const { json, error, names, listed } = await checkoutOf();
  const { uri } = await json(['memorize', REFUNDS, '--cue', 'paid twice', '--pin']);
  expect((await error(['edit', uri, '--kb', 'git'])).message).toMatch(/pinned/);
  await json(['edit', uri, '--kb', 'git', '--no-pin']);
  expect((await json(['list'])).items).toMatchObject([{ uri, kb_id: 'git', text: REFUNDS, cues: ['paid twice'] }]);

  const back = await json(['edit', uri, '--kb', 'private']);
  expect(back).toMatchObject({ uri, text: REFUNDS, cues: ['paid twice'] });
  expect([names(), await listed(), await listed('--kb', 'git')]).toEqual([[], [uri], []]);
});

test('a knowledge base that is called git keeps its name, also while the hub is away', async () => {
  const user = newUser();
  const { flags } = await user.api();
  const { json, names, listed } = await checkoutOf(user, 'shop', flags);
  const { id } = await json(['kb', 'create', 'Git']);
  const saved = await json([...TO_GIT, 'My own rebase habits.']);
  expect([saved.kb_id, await listed('--kb', 'git')]).toEqual([id, [saved.uri]]);
  await user.json(['hub', 'stop']);
  expect((await json([...TO_GIT, 'More habits.'])).status).toBe('queued');
  expect(names()).toEqual([]);
});

test('an agent saves, corrects and forgets a file', async () => {
  const { user, cwd, read, names } = await checkoutOf();
  const { call } = await connect(user, { cwd });
  const { uri } = await call('memorize', { text: 'Refunds take a day.', title: 'Refunds', kb: 'git' });
  await call('memorize', { text: REFUNDS, uri });
  expect(read('refunds.md')).toContain(REFUNDS);
  expect((await call('search', { query: ASKS_REFUNDS })).results).toMatchObject([{ uri, kb_name: 'git' }]);
  expect((await call('forget', { uri })).status).toBe('forgotten');
  expect([names(), (await call('search', { query: ASKS_REFUNDS })).results]).toEqual([[], []]);
});
