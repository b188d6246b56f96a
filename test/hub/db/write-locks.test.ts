import fc from 'fast-check';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { LOCK_SPACE } from '../../../src/hub/db/postgres/write-locks.ts';
import { finishRebuild, startRebuild } from '../../../src/hub/memory/index/rebuild.ts';
import { newHub } from '../../support/hub.ts';
import { describeWith } from '../../support/programs.ts';
import { newDatabase } from '../../support/serving.ts';
import { eventually } from '../../support/user.ts';

const KBS = ['a', 'b', 'c'];

async function twoReplicas() {
  const databaseUrl = newDatabase();
  const [one, two] = [await newHub({}, { databaseUrl }), await newHub({}, { databaseUrl })];
  const outside = new pg.Client(databaseUrl).on('error', () => {});
  await outside.connect();
  onTestFinished(() => outside.end());
  const rows = async (statement) => (await outside.query(statement)).rows;
  for (const name of KBS) {
    await one.call('POST', '/knowledge-bases', { name });
    await one.call('GET', `/sync/changes?kb=${name}`);
  }
  const waiting = `select from pg_locks join pg_stat_activity using (pid) where not granted and datname = current_database()`;
  const untilWaiting = (count) => eventually(async () => expect(await rows(waiting)).toHaveLength(count));

  /** A write of a text that starts with "Held" stops at its commit, when it has all of its locks, until it is let go. */
  async function holdCommits() {
    await outside.query(`create function hold() returns trigger language plpgsql as
        $$ begin perform pg_advisory_xact_lock_shared(7); return null; end $$;
      create constraint trigger hold after insert or update on memories initially deferred
        for each row when (new.text like 'Held%') execute function hold();
      select pg_advisory_lock(7)`);
    return () => outside.query('select pg_advisory_unlock(7)');
  }
  const texts = async () => (await rows('select text from memories order by text')).map(({ text }) => text);
  return { one, two, rows, untilWaiting, holdCommits, texts };
}

describeWith(['postgres'], 'writes on PostgreSQL', () => {
  test("while one is open, those to another knowledge base commit, and its own base's wait", async () => {
    const { one, two, rows, untilWaiting, holdCommits, texts } = await twoReplicas();
    const letGo = await holdCommits();
    const held = [one.save('Held: the zeppelin docks at noon', { kb: 'a', uri: 'note://z' })];
    await untilWaiting(1);
    held.push(two.save('The zeppelin docks at dusk', { kb: 'a', uri: 'note://z' }));
    await untilWaiting(2);
    // One that must run alone waits too, and does not close the way for the rest.
    held.push(one.call('POST', '/users', { name: 'member' }));
    const aside = `select from pg_stat_activity where query like 'select virtualtransaction%' and datname = current_database()`;
    await eventually(async () => expect(await rows(aside)).toHaveLength(1));

    for (const [hub, uri] of [
      [one, 'note://one'],
      [two, 'note://two'],
    ]) {
      const { id } = await hub.save('The zeppelin docks at dawn', { kb: 'b', uri });
      await hub.call('PATCH', `/memories/${id}`, { text: `The zeppelin of ${uri} is late`, new_kb: 'c' });
      await hub.call('DELETE', `/memories/${id}`);
      await hub.call('POST', `/memories/${id}/restore`, {});
      expect(await hub.find(`zeppelin ${uri}`)).toContainEqual(expect.objectContaining({ id }));
    }
    await one.call('POST', '/import', { kb: 'b', rows: [{ text: 'Imported' }] });
    expect(await texts()).toEqual(['Imported', ...['one', 'two'].map((n) => `The zeppelin of note://${n} is late`)]);
    expect((await one.call('GET', '/users')).items).toHaveLength(1);

    await letGo();
    expect(await Promise.all(held)).toMatchObject([{ version: 1 }, { version: 2 }, {}]);
  });

  test("an older replica's one lock holds up every write", async () => {
    const { one, rows, texts } = await twoReplicas();
    await rows(`select pg_advisory_lock(${LOCK_SPACE}, 0)`);
    const saved = one.save('Waits', { kb: 'a' });
    const sharers = `select from pg_locks join pg_stat_activity using (pid)
      where objid = 0 and mode = 'ShareLock' and not granted and datname = current_database()`;
    await eventually(async () => expect(await rows(sharers)).not.toEqual([]));
    expect(await texts()).toEqual([]);
    await rows('select pg_advisory_unlock_all()');
    expect(await saved).toMatchObject({ status: 'created' });
  });

  test('one idempotency key in two knowledge bases, and an edit of what has just moved, come out as if one ran first', async () => {
    const { one, two, untilWaiting, holdCommits, texts } = await twoReplicas();
    const { id } = await one.save('Moves', { kb: 'a' });
    const letGo = await holdCommits();
    const save = (hub, kb) => hub.call('POST', '/memories', { text: 'Held once', kb }, { 'idempotency-key': 'k' });
    const writes = [save(one, 'c'), one.call('PATCH', `/memories/${id}`, { text: 'Held, moved', new_kb: 'b' })];
    await untilWaiting(2);
    writes.push(save(two, 'private'), two.call('PATCH', `/memories/${id}`, { text: 'Then edited' }));
    await untilWaiting(4);
    await letGo();
    const [first, moved, again, edited] = await Promise.all(writes);
    expect([again.id, edited.kb_id, edited.version]).toEqual([first.id, moved.kb_id, 3]);
    expect(await texts()).toEqual(['Held once', 'Then edited']);
  });

  test('after many at once, a follower has missed none, and the statistics are those of a new index', async () => {
    const { one, two, rows } = await twoReplicas();
    const words = fc.constantFrom(...'redis queue deploy staging port retries invoice cache 缓存 部署'.split(' '));
    const step = fc.record({
      action: fc.constantFrom('save', 'save', 'save', 'import', 'move', 'forget', 'restore', 'purge', 'share', 'graph'),
      kb: fc.constantFrom(...KBS),
      note: fc.nat(5),
      text: fc.array(words, { minLength: 3, maxLength: 6 }).map((some) => `The ${some.join(' ')} is set`),
    });
    const ids = [];
    async function take(hub, { action, kb, note, text }) {
      const path = `/memories/${ids.at(-1 - note) ?? ids[0]}`;
      const reply = await hub.send(
        ...{
          save: ['POST', '/memories', { text, kb, uri: `note://${note}` }],
          import: ['POST', '/import', { kb, rows: [1, 2, 3].map((n) => ({ text: `${text} to ${note + n}` })) }],
          move: ['PATCH', path, { new_kb: kb, text }],
          forget: ['DELETE', path],
          restore: ['POST', `${path}/restore`, {}],
          purge: ['DELETE', `${path}?purge=true`],
          share: ['PATCH', `/knowledge-bases/${kb}`, { visibility: note % 2 ? 'team' : 'members' }],
          graph: ['GET', '/stats'],
        }[action],
      );
      const value = await reply.json();
      expect([200, 404, 409], JSON.stringify(value)).toContain(reply.status);
      if (action === 'save') ids.push(value.id);
    }
    const followed = { hashes: new Map(), cursor: '' };
    async function follow() {
      for (let page; page?.has_more !== false; followed.cursor = page.cursor) {
        page = await two.call('GET', `/sync/changes?kb=a&after=${encodeURIComponent(followed.cursor)}`);
        for (const { id, hash } of page.entries) followed.hashes.set(id, hash);
      }
    }
    await take(one, { action: 'save', kb: 'a', note: 0, text: 'First' });
    const writers = fc.sample(fc.array(step, { minLength: 25, maxLength: 25 }), { seed: 20, numRuns: 8 });
    await Promise.all(
      writers.map(async (steps, at) => {
        for (const each of steps) await take(at % 2 ? one : two, each).then(at === 0 ? follow : undefined);
      }),
    );
    await follow();
    const { items } = await one.call('GET', '/sync/manifest?kb=a&limit=1000');
    expect(items.map(({ id }) => followed.hashes.get(id))).toEqual(items.map(({ hash }) => hash));

    const index = async () => [
      await rows('select * from terms order by term'),
      await rows('select * from index_totals'),
      await rows(`select memory_id, kb_id, array(select unnest(found.terms) order by 1) as terms
        from passages left join passage_index found on passage_id = id order by memory_id`),
    ];
    const kept = await index();
    await rows('delete from index_totals');
    await finishRebuildOf(one);
    expect(kept).toEqual(await index());
    expect(kept[0].length).toBeGreaterThan(10);
  });
});

async function finishRebuildOf({ actor: { db } }) {
  await startRebuild(db);
  await finishRebuild(db, new AbortController().signal, () => {});
}
