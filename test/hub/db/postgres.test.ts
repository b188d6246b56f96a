import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { psql } from '../../support/postgres-cluster.mjs';
import { describeOnEachDatabase, describeWith } from '../../support/programs.ts';
import { newDatabase, serve } from '../../support/serving.ts';
import { newUser, ROOT } from '../../support/user.ts';

/** Text that does not compress, as PostgreSQL would to fit it into an index. */
const noise = (length) => createHash('shake256', { outputLength: length / 2 }).digest('hex');

describeOnEachDatabase('awkward values', (options) => {
  test('long keys, NUL, letter case and large numbers are kept and found', async () => {
    const { save, call, find, dispatch } = await newUser(options).api();
    const place = { repo: noise(5000), checkout: noise(4998), branch: noise(500) };
    const uri = `note://${noise(480)}`;
    await save('The zeppelin docks at noon', { ...place, uri, scope: 'branch', tags: ['Ünïcode', 'a\\b'] });
    const renamed = { ...place, repo: noise(4996) };
    expect(await find('zeppelin', { ...renamed, tags: ['ÜNïCODE', 'a\\b'] })).toMatchObject([{ uri }]);
    expect(await find('zeppelin', { repo: noise(4994) })).toEqual([]);

    const prompt = 'when does the\0 zeppelin dock?';
    expect((await dispatch({ type: 'prompt', prompt, ...renamed })).context).toContain('noon');
    expect((await save('a ferry at dusk', { title: 'with\0 NUL' })).status).toBe('created');
    expect(await find('ferry dusk\0')).toHaveLength(1);

    const rows = [{ uri: 'note://old', text: 'Much edited', version: 2 ** 40 }];
    expect(await call('POST', '/import', { rows })).toMatchObject({ created: 1 });
    expect((await save('Edited again', { uri: 'note://old' })).version).toBe(2 ** 40 + 1);
  });
});

describeWith(['postgres'], 'PostgreSQL', () => {
  test('a store moves there whole, and a backup of it moves back', async () => {
    const [user, database] = [newUser(), newDatabase()];
    const { save, call, key, find } = await user.api();
    const rows = Array.from({ length: 300 }, (_, n) => ({ text: `Service svc${n} uses Redis on port ${7000 + n}` }));
    await call('POST', '/import', { rows });
    for (const text of ['The zeppelin docks at dawn', 'The zeppelin docks at noon'])
      await save(text, { uri: 'note://z' });
    await call('DELETE', `/memories/${(await save('Forgotten ferry', { uri: 'note://gone' })).id}`);
    await call('GET', '/stats');
    const { url: link } = await call('POST', '/users', { name: 'member' });
    const password = 'a long enough password';
    await call('POST', '/auth/links/use', { token: link.split('/').at(-1), password });
    const ranked = (results) => results.map(({ uri, score }) => [uri, score]);
    const before = ranked(await find('svc17 port'));
    const exported = await user.json(['export']);

    const move = ['store', 'migrate', '--to', database];
    expect(await user.json([...move, '--dry-run'])).toMatchObject({ dry_run: true, memories: 301, created: 0 });
    expect(psql(database, "select count(*) from pg_tables where schemaname = 'public'")).toBe('0');
    const moved = await user.json([...move, '--apply', '--backup']);
    expect(moved).toMatchObject({ created: 301, tables: { memories: 302, memory_versions: 1, users: 2 } });
    expect(JSON.stringify(moved)).not.toContain('knows');
    expect(existsSync(moved.backup.path)).toBe(true);
    expect(
      psql(database, "select tablename from pg_tables where schemaname = 'public'").split('\n').toSorted(),
    ).toEqual(
      [
        ...Object.keys(moved.tables),
        'passage_index',
        'document_index',
        'past_index',
        'kb_clocks',
        'kb_changes',
      ].toSorted(),
    );
    expect((await user.error(move)).message).toContain('already holds data');
    expect(await user.json(['export'])).toEqual(exported);

    const hub = await serve(user, ['--database-url', database]);
    expect(hub.warning).toContain('holds a SQLite store');
    const flags = ['--base-url', hub.url, '--api-key', key];
    expect(await user.json(['export', ...flags])).toEqual(exported);
    expect(ranked((await hub.call(key, 'POST', '/search', { query: 'svc17 port' })).results)).toEqual(before);
    await hub.call('', 'POST', '/auth/session', { name: 'member', password });
    await hub.call(key, 'POST', '/memories', { text: 'A tram was added afterwards' });
    expect((await user.json(['restore', 'note://gone', ...flags])).text).toBe('Forgotten ferry');

    const { path } = await user.json(['store', 'backup', ...flags]);
    const back = user.path('back');
    expect(await user.json(['store', 'migrate', '--from', path, '--to', back])).toMatchObject({ created: 303 });
    expect((await user.json(['search', 'tram ferry', '--store', back, '--api-key', key])).results).toHaveLength(2);
  });

  test('a backup of the first format moves there, and is not changed', async () => {
    const [user, database] = [newUser(), newDatabase()];
    const fixture = (name) => readFileSync(join(ROOT, 'test/fixtures/stores', name));
    const bytes = gunzipSync(fixture('format-1.db.gz'));
    const file = user.write('old.db', bytes);
    await user.json(['store', 'migrate', '--from', file, '--to', database]);
    expect(readFileSync(file).equals(bytes)).toBe(true);
    const { stdout } = await user.run(['export'], { env: { MEMHUB_DATABASE_URL: database } });
    expect(stdout).toBe(fixture('format-1.jsonl').toString());
  });

  test('a database that cannot be used is named with the cause, and never with its password', async () => {
    const [user, database, foreign] = [newUser(), newDatabase(), newDatabase()];
    psql(foreign, 'create table users (login text)');
    const cases = [
      [database.replace('knows', 'knows-not'), 'password authentication failed'],
      [`${database}_missing`, 'does not exist'],
      [database.replace('%2F', '/'), 'not a PostgreSQL'],
      [foreign, 'another program'],
    ];
    for (const [url, cause] of cases) {
      const { code, stdout, stderr } = await user.run(['serve', '--port', '0', '--database-url', url]);
      expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(cause) });
      expect(stderr).not.toMatch(/knows|"level"/);
    }
    expect(psql(foreign, "select tablename from pg_tables where schemaname = 'public'")).toBe('users');
  });
});
