import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { IS_POSTGRES_RUN } from '../support/postgres.ts';
import { describeOnBothDrivers, testOnSqlite } from '../support/programs.ts';
import { runSql } from '../support/stores.ts';
import { callerOf } from '../support/team.ts';
import { newUser, ROOT, write } from '../support/user.ts';

const fixture = (name) => readFileSync(join(ROOT, 'test/fixtures/stores', name));

// postgres.test.ts has their like.
if (!IS_POSTGRES_RUN)
  describeOnBothDrivers('a store', { from: 'slow' }, (options) => {
    test('of the first format opens whole, and gains the graph', async () => {
      const user = newUser(options);
      write(join(user.store, 'hub.db'), gunzipSync(fixture('format-1.db.gz')));
      expect((await user.run(['export'])).stdout).toBe(fixture('format-1.jsonl').toString());
      expect((await user.json(['relations', 'redis'])).relations).toMatchObject([
        { from: 'checkout service', uri: 'note://cache' },
      ]);
      expect((await user.json(['rule', 'list'])).items).toHaveLength(1);
      await user.json(['restore', 'note://gone']);
      const { text } = await user.json(['get', 'note://gone']);
      const backup = join(user.store, 'backups/format-1.db');
      expect(readFileSync(backup).includes(text)).toBe(true);
      expect((await user.json(['forget', 'note://gone', '--purge', '--yes'])).backups).toBeUndefined();
      expect(readFileSync(backup).includes(text)).toBe(false);
      await user.json(['store', 'restore', backup, '--yes']);
      expect(await user.uris('redis')).toEqual(['note://cache']);
    });

    test('of the fourth format opens whole, with its users, keys, rules, documents and index', async () => {
      const user = newUser(options);
      write(join(user.store, 'hub.db'), gunzipSync(fixture('format-4.db.gz')));
      expect((await user.run(['export'])).stdout).toBe(fixture('format-4.jsonl').toString());
      expect((await user.json(['recall', '给退款回调加一个处理函数'])).injected).toEqual(['note://退款']);
      expect((await user.json(['search', 'rollback'])).results).toMatchObject([{ heading: 'Deploys > Rollback' }]);
      expect((await user.json(['relations', 'redis'])).relations).toMatchObject([{ uri: 'note://cache' }]);
      expect((await user.json(['rule', 'list'])).items).toMatchObject([{ action: 'deny' }, { action: 'notify' }]);
      await user.json(['restore', 'note://gone']);

      const { url } = await user.api();
      const member = callerOf(url, fixture('format-4.key').toString().trim());
      expect(await member.finds('staging checkout')).toEqual(['note://staging']);
      expect((await member.call('GET', '/memories?all=true')).items).toHaveLength(2);
      await callerOf(url).call('POST', '/auth/session', { name: 'member', password: 'only for this fixture' });
    });

    test('of the ninth format opens whole, with its cues, files, links, corrections, proposals and history', async () => {
      const user = newUser(options);
      write(join(user.store, 'hub.db'), gunzipSync(fixture('format-9.db.gz')));
      expect((await user.run(['export'])).stdout).toBe(fixture('format-9.jsonl').toString());
      const injected = async (prompt) => (await user.json(['recall', prompt])).injected;
      expect(await injected('the local site shows no products')).toEqual(['note://seed']);
      expect(await injected('which port does the staging database listen on, 5432?')).toEqual(['note://port']);
      expect(await injected('can this ship tomorrow morning')).toEqual(['note://deploys']);
      expect((await user.json(['proposal', 'list'])).items).toHaveLength(1);
      expect((await user.run(['history', 'invoice export', '--all'])).stdout).toContain('codex resume first');
      const event = { type: 'file', files: ['src/api/client.ts'], repo: 'example.com/acme/shop' };
      expect((await (await user.api()).dispatch(event)).context).toContain('note://generated');
      await user.json(['restore', 'note://gone']);
    });

    test('is backed up and moved while it is written to', async () => {
      const user = newUser(options);
      const { save, call, pid } = await user.api();
      await call('DELETE', `/memories/${(await save('The zeppelin docks at noon', { uri: 'note://forgotten' })).id}`);
      let [acknowledged, isWriting] = [0, true];
      const writer = (async () => {
        while (isWriting) await save(`note number ${acknowledged}`).then(() => acknowledged++);
      })();
      const file = user.path('safe/copy.db');
      const made = await user.json(['store', 'backup', '--to', file]);
      const moved = await user.json(['store', 'migrate', '--to', user.path('moved')]);
      isWriting = false;
      await writer;

      expect(statSync(file).mode & 0o777).toBe(0o600);
      expect(await user.json(['hub', 'status'])).toMatchObject({ pid });
      expect(await user.json(['stats'])).toMatchObject({ total_nodes: acknowledged });
      expect(moved).toMatchObject({ mode: 'copy', failed: 0 });
      expect(await user.json(['restore', 'note://forgotten', '--store', user.path('moved')])).toMatchObject({
        status: 'created',
      });
      expect(await user.error(['store', 'backup', '--to', file])).toMatchObject({
        message: expect.stringContaining('exists'),
      });

      const restore = ['store', 'migrate', '--from', file, '--to', user.path('restored')];
      expect(await user.json([...restore, '--dry-run'])).toMatchObject({ dry_run: true, created: 0 });
      expect(existsSync(user.path('restored'))).toBe(false);
      const { created } = await user.json(restore);
      expect(created).toBeGreaterThanOrEqual(Math.max(1, made.memories));
      const merged = await user.json(['store', 'migrate', '--to', user.path('restored'), '--backup']);
      expect(merged).toMatchObject({
        mode: 'merge',
        created: acknowledged - created,
        unchanged: created,
        backup: { memories: created },
      });
    });
  });

testOnSqlite('migrate refuses what is no store, and changes nothing', async () => {
  const user = newUser();
  const to = user.path('new');
  expect(await user.error(['store', 'migrate', '--from', user.cwd, '--to', to])).toMatchObject({ code: 'not_found' });
  expect(
    (await user.error(['store', 'migrate', '--from', user.write('notes.txt', 'no database'), '--to', to])).message,
  ).toContain('not a database');
  expect(existsSync(to)).toBe(false);
});

test('hygiene shows, then retires, what only adds noise', async () => {
  const user = newUser();
  const old = '2024-01-01T00:00:00Z';
  const rows = [
    { uri: 'note://first', text: 'Use pnpm, not npm.' },
    { uri: 'note://copy', text: 'use  PNPM, not npm' },
    { uri: 'note://elsewhere', text: 'Use pnpm, not npm.', repo: 'example.com/other' },
    { uri: 'note://titled', text: 'Use pnpm, not npm.', title: 'For the docs site' },
    { uri: 'note://old', text: 'Written by a person, long ago', created_at: old },
    { uri: 'note://auto', text: 'Never used', origin: 'hook-auto', created_at: old },
    { uri: 'handoff://current', text: 'Halfway', created_at: old },
  ];
  await user.json(['import', '-'], { input: JSON.stringify(rows) });
  const findings = [
    { uri: 'handoff://current', problem: 'expired_handoff' },
    { uri: 'note://auto', problem: 'unused_automatic' },
    { uri: 'note://copy', problem: 'duplicate', kept: 'note://first' },
  ];
  expect(await user.json(['store', 'hygiene'])).toMatchObject({ applied: false, findings });
  expect(await user.json(['store', 'hygiene', '--apply', '--backup'])).toMatchObject({
    applied: true,
    findings,
    backup: { memories: 7 },
  });
  expect(await user.json(['store', 'hygiene', '--dry-run'])).toMatchObject({ findings: [] });
  expect((await user.uris('pnpm')).toSorted()).toEqual(['note://first', 'note://titled']);
  expect(await user.json(['restore', 'note://auto'])).toMatchObject({ text: 'Never used' });
});

test('repair-edges finds and mends what another program broke', async () => {
  const user = newUser();
  const { save, call } = await user.api();
  for (const [name, text] of Object.entries({
    a: 'The checkout service uses Redis.',
    b: 'Ferries leave at dusk',
    c: 'Trams leave at dawn',
    d: 'Buses run late',
  }))
    await save(text, { uri: `note://${name}` });
  const successor = await save('Buses run early', { supersedes: 'note://d' });
  await call('DELETE', `/memories/${successor.id}?purge`);
  await call('DELETE', '/memories/note%3A%2F%2Fc');
  await call('GET', '/stats');
  await user.json(['hub', 'stop']);
  runSql(
    user,
    `delete from mentions where key = 'redis';
    update memories set deleted_at = case uri when 'note://b' then updated_at end where uri in ('note://b', 'note://c')`,
  );

  const faults = { stray_passages: 1, unindexed_memories: 1, dangling_edges: 1, missing_edges: 1, lost_successors: 1 };
  expect(await user.json(['store', 'repair-edges'])).toEqual({ applied: false, ...faults });
  expect(await user.json(['store', 'repair-edges', '--apply'])).toEqual({ applied: true, ...faults });
  expect((await user.run(['store', 'repair-edges'])).stdout).toContain('Nothing is broken');
  expect((await user.json(['relations', 'redis'])).relations).toMatchObject([{ type: 'uses' }]);
  expect((await user.uris('ferries trams buses')).toSorted()).toEqual(['note://c', 'note://d']);
});
