import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newHub } from '../../support/hub.ts';
import { connect } from '../../support/mcp-client.ts';
import { newUser } from '../../support/user.ts';

const NOTE = 'It is generated, so change the schema instead.';
const PLACE = { repo: 'example.com/acme/shop', package: 'packages/api' };

test('what was typed becomes a path from the top of the repository', async () => {
  const user = newUser();
  const root = await user.repo('shop');
  const cwd = join(root, 'src');
  mkdirSync(join(cwd, 'gen'), { recursive: true });
  for (const file of ['README.md', 'src/订单, new.ts']) writeFileSync(join(root, file), '');
  symlinkSync(root, join(user.tmp, 'link'));
  const paths = {
    './订单, new.ts': 'src/订单, new.ts',
    gen: 'src/gen/',
    'gen\\*.pb.go': 'src/gen/*.pb.go',
    'src/**/*.sql': 'src/**/*.sql',
    '../README.md:12': 'README.md',
    [join(user.tmp, 'link/src')]: 'src/',
    [user.tmp]: `${user.tmp}/`,
    'later.ts': 'src/later.ts',
  };
  const flags = Object.keys(paths).flatMap((path) => ['--file', path]);
  const saved = await user.json(['memorize', NOTE, ...flags, '--file', '..'], { cwd });
  expect(saved.files).toEqual(Object.values(paths));
  expect(saved.notes).toEqual([
    expect.stringMatching(/^src\/later.ts does not/),
    expect.stringMatching(/whole project/),
  ]);
  expect((await user.run(['get', saved.uri], { cwd })).stdout).toContain('File: src/gen/\n');

  const { call } = await connect(user, { cwd });
  expect(await call('memorize', { text: 'Keep it short.', files: 'README.md' })).toMatchObject({
    files: ['README.md'],
  });
});

test('files are kept, added to, replaced and restored as tags are', async () => {
  const { save, call } = await newHub();
  const { id, uri } = await save(NOTE, { files: ['.\\a.ts'] });
  expect(await save(NOTE, { files: ['b.ts', 'a.ts'] })).toMatchObject({ files: ['a.ts', 'b.ts'], version: 2 });
  expect((await save('Do not edit it.', { uri })).files).toEqual(['a.ts', 'b.ts']);
  expect((await call('PATCH', `/memories/${id}`, { files: [] })).files).toEqual([]);
  expect((await call('POST', `/memories/${id}/restore`, { version: 1 })).files).toEqual(['a.ts']);
});

test('files, the package and the pin are exported only where set, imported, and purged', async () => {
  const [from, to] = [await newHub(), await newHub()];
  const { id } = await from.save(NOTE, { ...PLACE, files: ['a.ts'], pinned: true });
  await from.save('Tabs, not spaces.', { ...PLACE, scope: 'global' });
  const { items } = await from.call('GET', '/export');
  expect(items[0]).toMatchObject({ files: ['a.ts'], package: 'packages/api', pinned: true });
  for (const field of ['files', 'package', 'pinned']) expect(items[1]).not.toHaveProperty(field);
  await to.call('POST', '/import', { rows: items, ...PLACE, package: 'packages/web' });
  expect((await to.call('GET', '/export')).items).toEqual(items);

  await to.call('DELETE', `/memories/${id}?purge=true`);
  const row = await to.actor.db.selectFrom('memories').selectAll().where('id', '=', id).executeTakeFirst();
  expect(row).toMatchObject({ files: '[]', package: '', pinned_at: null });
});
