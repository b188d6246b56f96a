import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { placeOf } from '../../src/client/repository.ts';
import { testFrom } from '../support/programs.ts';
import { newTeam } from '../support/team.ts';
import { connectedUser, eventually, newUser, write } from '../support/user.ts';

async function newProject(files, user = newUser(), flags = []) {
  const cwd = await user.repo('shop', 'https://example.com/acme/shop.git');
  const at = (folder) => {
    const json = (...args) => user.json([...args, ...flags], { cwd: folder });
    const git = (...args) => user.git(folder, ...args);
    const put = (texts) => Object.entries(texts).forEach(([path, text]) => write(join(folder, path), text));
    const marks = async () =>
      (await json('list', '--stale')).items
        .flatMap(({ stale }) => stale.map(({ name, moved_to }) => (moved_to ? `${name} > ${moved_to}` : name)))
        .sort();
    return {
      json,
      git,
      put,
      marks,
      note: (text, ...more) => json('memorize', text, ...more),
      remove: (...paths) => paths.forEach((path) => rmSync(join(folder, path), { recursive: true })),
      move(from, to) {
        mkdirSync(dirname(join(folder, to)), { recursive: true });
        renameSync(join(folder, from), join(folder, to));
      },
      async commit(texts = {}) {
        put(texts);
        await git('add', '-A');
        await git('commit', '-qm', 'change');
      },
      checked: async (ref) => (await marks(), json('get', ref)),
    };
  };
  const project = { user, cwd, at, ...at(cwd) };
  await project.commit(Array.isArray(files) ? Object.fromEntries(files.map((path) => [path, `// ${path}\n`])) : files);
  return project;
}

describe('files that a note names', () => {
  test('are marked when they are gone or have moved, however the note writes them', async () => {
    const { note, remove, move, commit, marks, cwd } = await newProject(
      `src/a.ts,src/b.ts,src/bare.ts,src/kept.ts,src/index.ts,lib/index.ts,lib/abs.ts,gen/out.js,old/x.ts,old/y.ts,dead/z.ts,
      packages/api/src/db.ts,docs/user guide.md,docs/部署.md,docs/rest.md`.split(/,\s*/),
    );
    await note('See src/a.ts:12, ./src/b.ts, bare.ts, kept.ts, index.ts and/or never/was.ts; gen/out.js is built.');
    await note(
      `The folders old/ and \`dead/\`, src/db.ts, \`docs/user guide.md\` and ${cwd}/lib/abs.ts。详见docs/部署.md。`,
    );
    await note('A global note on src/a.ts', '--scope', 'global');
    expect(await marks()).toEqual([]);

    remove(
      'src/a.ts',
      'src/bare.ts',
      'src/index.ts',
      'dead',
      'docs/user guide.md',
      'docs/部署.md',
      'lib/abs.ts',
      'gen',
    );
    move('src/b.ts', 'src/c.ts');
    move('src/kept.ts', 'lib/kept.ts');
    move('old', 'new');
    move('packages/api/src/db.ts', 'packages/api/src/store.ts');
    await commit({ '.gitignore': 'gen/\n' });
    move('src/c.ts', 'lib/d.ts');
    await commit();
    expect(await marks()).toEqual([
      `${cwd}/lib/abs.ts`,
      'bare.ts',
      'dead/',
      'docs/user guide.md',
      'docs/部署.md',
      'old/ > new/',
      'src/a.ts',
      'src/b.ts > lib/d.ts',
      'src/db.ts > packages/api/src/store.ts',
    ]);
  });

  test('show their marks to people and agents, until the file is back or the note is edited', async () => {
    const { user, cwd, json, note, git, remove, move, marks } = await newProject(['src/a.ts', 'src/b.ts']);
    const { uri } = await note('Refund webhooks are verified in src/a.ts and retried by src/b.ts.');
    remove('src/a.ts');
    move('src/b.ts', 'src/retry.ts');
    const words = 'src/a.ts is gone, src/b.ts moved to src/retry.ts';
    for (const args of [['list', '--stale'], ['list'], ['get', uri], ['search', 'refund']])
      expect((await user.run(args, { cwd })).stdout).toContain(words);
    const place = placeOf(cwd);
    for (const event of [
      { type: 'session_start' },
      { type: 'prompt', prompt: 'how are refund webhooks verified?' },
      { type: 'file', cwd, files: ['src/retry.ts'] },
    ]) {
      const body = JSON.stringify({ ...place, ...event });
      expect((await json('request', 'POST', '/api/agent-hooks/dispatch', '--body', body)).context).toContain(
        `[${words}]`,
      );
    }

    await git('checkout', '--', 'src/a.ts');
    await note('Refund webhooks are verified in src/a.ts and retried by src/b.ts.', '--tag', 'refunds');
    expect(await marks()).toEqual(['src/b.ts > src/retry.ts']);
    await note('Refund webhooks are verified in src/a.ts.', '--uri', uri);
    expect(await json('get', uri)).not.toHaveProperty('stale');
  });

  testFrom('ci', 'are not marked for another branch, an old commit, a sparse checkout or an old clone', async () => {
    const { user, cwd, at, json, note, git, remove, commit, marks } = await newProject(['src/a.ts']);
    const clone = join(dirname(cwd), 'clone');
    await user.git(cwd, 'clone', '-q', '.', clone);
    await commit({ 'later/b.ts': 'export function laterOn() {}\n' });
    const { uri } = await note('src/a.ts calls laterOn in later/b.ts');
    await git('checkout', '-qb', 'feature');
    remove('src/a.ts');
    await commit({ 'src/only.ts': 'export const ONLY_HERE = 1;\n' });
    await note('src/only.ts has ONLY_HERE');
    expect(await marks()).toEqual(['src/a.ts']);

    await git('checkout', '-q', '-');
    expect(await json('get', uri)).not.toHaveProperty('stale');
    expect([await marks(), await at(clone).marks()]).toEqual([[], []]);
    await git('checkout', '-q', 'HEAD~');
    expect(await marks()).toEqual([]);
    await git('checkout', '-q', '-');
    await git('sparse-checkout', 'set', 'src');
    expect(await marks()).toEqual([]);

    await git('merge', '-q', '--no-ff', '-m', 'merge', 'feature');
    expect([await marks(), await at(clone).marks()]).toEqual([['src/a.ts'], []]);
    // From no checkout, the default branch's last check counts.
    await marks();
    expect((await user.json(['list', '--all', '--stale'])).items.map((item) => item.uri)).toEqual([uri]);
  });

  test('do not mark a note that was written after the removal, or that tells of it', async () => {
    const { note, remove, commit, marks } = await newProject(['early.ts', 'legacy.ts', 'old.ts']);
    remove('early.ts');
    await commit();
    await note('Do not bring early.ts back.');
    await note('We deleted legacy.ts; old.ts 已删除。');
    remove('legacy.ts', 'old.ts');
    await commit();
    expect(await marks()).toEqual([]);
  });

  testFrom('ci', "are checked without running the repository's programs, and not at all without git", async () => {
    const { user, cwd, note, git, put, remove, marks } = await newProject({
      'a.ts': 'export function oldName() {}\n',
      'b.ts': 'b',
      '.gitattributes': '* filter=spy diff=spy\n',
    });
    await note('oldName in a.ts uses b.ts');
    const spy = join(dirname(cwd), 'spy');
    write(spy, `#!/bin/sh\ntouch ${spy}.ran\ncat\n`);
    chmodSync(spy, 0o755);
    for (const key of ['core.fsmonitor', 'filter.spy.clean', 'diff.spy.textconv', 'diff.external'])
      await git('config', key, spy);
    put({ 'a.ts': 'export function newName() {}\n' });
    remove('b.ts');
    expect(await marks()).toEqual(['b.ts', 'oldName']);
    expect(existsSync(`${spy}.ran`)).toBe(false);
    expect((await user.json(['list', '--stale'], { cwd, env: { PATH: '/nowhere' }, spawn: true })).items).toEqual([]);
  });
});

test('a file that a note was tied to by hand is followed by its exact path, also through a pin', async () => {
  const { json, note, move, commit, marks } = await newProject(['index.ts']);
  const { uri } = await note('Keep the exports sorted.', '--file', 'index.ts');
  move('index.ts', 'src/index.ts');
  await commit();
  await json('edit', uri, '--pin');
  expect(await marks()).toEqual(['index.ts > src/index.ts']);
});

test('a symbol is gone when its declaration was removed and only prose still names it', async () => {
  const { note, commit, marks } = await newProject({
    'a.ts': "import { useEffect } from 'react';\nexport function chargeCard() {\n  useEffect();\n}\nclass Ledger {}\n",
    'b.py': 'MAX_RETRIES = 3\ndef moved_away():\n    pass\n',
  });
  await note('chargeCard calls useEffect, `neverWas` and moved_away up to MAX_RETRIES times; see the Ledger class.');
  await commit({
    'a.ts': '// This had chargeCard.\n',
    'b.py': '',
    'c.py': 'def moved_away():\n    pass\n',
    'CHANGELOG.md': 'Dropped chargeCard and MAX_RETRIES.\n',
  });
  expect(await marks()).toEqual(['Ledger', 'MAX_RETRIES', 'chargeCard']);
});

describe('an ingested file', () => {
  const URI = 'repo://docs/guide.md';
  const guide = (port) => ({
    'docs/guide.md': `# Guide\n\nThe service is deployed by hand.\n\nThe port is ${port}.\n`,
  });
  const portOf = ({ text }) => Number(/\d+/.exec(text)[0]);

  test('follows edits and a rename, keeps its place, and is marked when it is gone', async () => {
    const { json, put, git, move, remove, commit, checked } = await newProject(guide(1));
    const { id: kb_id } = await json('kb', 'create', 'handbook');
    await json('ingest', '--file', 'docs/guide.md', '--kb', 'handbook', '--tag', 'ops', '--title', 'Ours');
    for (const port of [2, 3]) {
      put(guide(port));
      expect(portOf(await checked(URI))).toBe(port);
    }
    await git('checkout', '--', '.');
    const { id, ...undone } = await checked(URI);
    expect([portOf(undone), undone.version]).toEqual([1, 4]);

    move('docs/guide.md', 'docs/new guide.md');
    expect((await checked(id)).stale).toEqual([{ name: 'docs/guide.md', moved_to: 'docs/new guide.md' }]);
    await commit();
    const moved = await checked(id);
    expect(moved).toMatchObject({ uri: 'repo://docs/new%20guide.md', kb_id, tags: ['ops'], title: 'Ours' });
    expect(moved).not.toHaveProperty('stale');
    remove('docs');
    await commit();
    expect(await checked(id)).toMatchObject({ deleted_at: null, stale: [{ name: 'docs/new guide.md' }] });
  });

  testFrom('ci', 'is not rolled back by an old commit or another branch', async () => {
    const { json, git, commit, checked } = await newProject(guide(1));
    await json('ingest', '--file', 'docs/guide.md');
    const portOn = async (...where) => (await git('checkout', '-q', ...where), portOf(await checked(URI)));
    await git('branch', 'old');
    await git('checkout', '-qb', 'feature');
    await commit(guide(2));
    expect([await portOn('feature'), await portOn('main'), await portOn('old')]).toEqual([2, 2, 2]);
    await commit(guide(3));
    expect([await portOn('old'), await portOn('main')]).toEqual([2, 2]);
    await commit(guide(4));
    expect([await portOn('main'), await portOn('feature'), await portOn('old')]).toEqual([4, 4, 4]);
  });

  test('follows outside git too, by the rules of an ingest', async () => {
    const user = newUser();
    const cwd = join(user.home, 'notes');
    const file = join(cwd, 'guide.md');
    const checked = async (ref) => (await user.json(['backfill'], { cwd }), user.json(['get', ref], { cwd }));
    write(file, '# One\n\nfirst');
    const [{ uri }] = (await user.json(['ingest', '--file', file], { cwd })).files;
    write(file, '# Two\n\npassword = hunter2Xk93');
    expect(await checked(uri)).toMatchObject({ title: 'Two', text: expect.stringContaining('[REDACTED]') });
    write(file, '---\ntitle: Three\n---\nthird');
    expect((await checked(uri)).title).toBe('Three');
    rmSync(file);
    expect((await checked(uri)).stale).toEqual([{ name: 'guide.md' }]);
    write(join(user.home, 'private.md'), 'not to be read');
    symlinkSync(join(user.home, 'private.md'), file);
    expect((await checked(uri)).version).toBe(3);
  });

  testFrom(
    'ci',
    "reaches a shared base only from the default branch's commits, and marks are each reader's own",
    async () => {
      const { user, url, one, two } = await newTeam();
      const as = ({ key }) => ['--base-url', url, '--api-key', key];
      const { cwd, json, note, put, git, remove, commit, checked } = await newProject(guide(1), user, as(one));
      await json('kb', 'create', 'team', '--visibility', 'team');
      await json('ingest', '--file', 'docs/guide.md', '--kb', 'team');
      const { id } = await note('Read docs/guide.md first.', '--kb', 'team');
      await git('checkout', '-qb', 'feature');
      await commit(guide(2));
      expect(portOf(await checked(URI))).toBe(1);
      await git('checkout', '-q', 'main');
      await git('merge', '-q', 'feature');
      expect(portOf(await checked(URI))).toBe(2);
      put(guide(3));
      expect(portOf(await checked(URI))).toBe(2);

      remove('docs');
      expect((await checked(id)).stale).toEqual([{ name: 'docs/guide.md' }]);
      expect(await user.json(['get', id, ...as(two)], { cwd })).not.toHaveProperty('stale');
    },
  );
});

testFrom('ci', 'the Runtime checks the checkout of a hook, unless it is paused', async () => {
  const { user, cwd, json, note, remove, commit } = await newProject(['a.ts'], await connectedUser());
  const { uri } = await note('Refunds are in a.ts.');
  remove('a.ts');
  await commit();
  await json('pause');
  await user.hook({ hook_event_name: 'SessionStart' }, { cwd });
  expect(await user.json(['runtime', 'check', cwd])).toEqual({ followed: 0 });
  expect(await json('get', uri)).not.toHaveProperty('stale');
  await json('resume');
  await user.hook({ hook_event_name: 'Stop' }, { cwd });
  await eventually(async () => expect((await json('get', uri)).stale).toEqual([{ name: 'a.ts' }]));
});
