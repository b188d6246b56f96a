import { describe, expect, test } from 'vitest';
import { HubClient } from '../../../src/client/hub-client.ts';
import { TeamSync } from '../../../src/client/team/team-sync.ts';
import { dropExpiredRows } from '../../../src/hub/db/retention.ts';
import { previewRecall } from '../../../src/hub/recall/recall.ts';
import { newHub } from '../../support/hub.ts';
import { withModel } from '../../support/local-model.ts';
import { DUPLICATE_REFUNDS, SESSIONS, SHOP } from '../../support/past-sessions.ts';
import { ON_SQLITE } from '../../support/postgres.ts';
import { describeWith } from '../../support/programs.ts';
import { addMember, newMachine } from '../../support/syncing.ts';
import { newTeam } from '../../support/team.ts';
import { newUser } from '../../support/user.ts';

const REDIS = 'The integration tests need Redis on port 6380. Start it with docker compose.';
const CENTS = 'Amounts are integer cents. Format them only at the edge.';
const MISLEADING = 'draw a Redis logo for the integration tests badge';
const JPY = 'add support for charging customers in yen';

/** `hub` has `call`. */
function using({ call }, place = SHOP) {
  const send = (event) =>
    call('POST', '/agent-hooks/dispatch', { session_id: crypto.randomUUID(), ...place, ...event });
  const rows = async (event) => (await send(event)).context?.match(/(?<=^[\d.]+ \| )\S+/gm) ?? [];
  const last = async (phase = 'prompt') => (await call('GET', `/recalls?phase=${phase}`)).items[0];
  return {
    rows,
    last,
    save: (text, fields) => call('POST', '/memories', { text, ...place, ...fields }),
    gets: (prompt, fields) => rows({ type: 'prompt', prompt, ...fields }),
    correct: ({ id }, signal, prompt) => call('POST', '/corrections', { ref: id, signal, prompt, ...place }),
    correctLast: async ({ id }, signal, phase) =>
      call('POST', '/corrections', { ref: id, signal, query_id: (await last(phase)).query_id }),
  };
}

const stored = ({ actor }) => actor.db.selectFrom('corrections').selectAll().execute();

describe('a correction', () => {
  test('"wrong" holds for that prompt and close ones, is named as the reason, and is undone', async () => {
    const hub = await newHub();
    const { save, gets, last, correctLast } = using(hub);
    const note = await save(REDIS, { scope: 'global' });
    const close = 'please draw the Redis logo on the badge of the integration tests again';
    for (const prompt of [close, MISLEADING]) expect(await gets(prompt)).toEqual([note.uri]);

    const { id } = await correctLast(note, 'wrong');
    expect(await last()).toMatchObject({ injected: [note.uri], corrections: [{ id, prompt: MISLEADING }] });
    for (const [prompt, is_same] of [
      [MISLEADING.toUpperCase(), true],
      [close, false],
    ]) {
      expect(await gets(prompt)).toEqual([]);
      expect((await last()).results).toMatchObject([{ verdict: 'marked_wrong', corrected: { id, is_same } }]);
    }
    for (const right of ['the integration tests cannot reach Redis', `${MISLEADING} and show port 6380`])
      expect(await gets(right), right).toEqual([note.uri]);
    expect(await gets(MISLEADING, { repo: 'example.com/other' })).toEqual([note.uri]);
    expect((await hub.find(MISLEADING)).map(({ uri }) => uri)).toEqual([note.uri]);

    await hub.call('DELETE', `/corrections/${id}`);
    expect(await gets(MISLEADING)).toEqual([note.uri]);
  });

  test('"missed" brings a note that shares no word, in Chinese too, and the closest correction wins', async () => {
    const hub = await newHub();
    const { save, gets, correct } = using(hub);
    const note = await save(CENTS);
    for (const [prompt, close, other] of [
      [JPY, 'we need to support charging in yen', 'add support for dark mode'],
      ['给结账页面加上日元支付', '帮我在结账页面支持日元支付', '给登录页面加上验证码'],
    ]) {
      expect(await gets(prompt)).toEqual([]);
      await correct(note, 'missed', prompt);
      expect([await gets(prompt), await gets(close), await gets(other)]).toEqual([[note.uri], [note.uri], []]);
      await correct(note, 'wrong', close);
      expect([await gets(prompt), await gets(close)]).toEqual([[note.uri], []]);
    }
    await correct(note, 'wrong', JPY);
    expect([await gets(JPY), (await stored(hub)).length]).toEqual([[], 4]);
  });

  test('takes a place in a full block or frees one, and nothing comes twice in a session', async () => {
    const hub = await newHub();
    const { save, gets, correct } = using(hub);
    const prompt = 'the kafka consumer lags';
    const causes = ['a rebalance is running', 'its disk is full', 'one partition is hot', 'TLS handshakes time out'];
    const notes = [];
    for (const cause of causes) notes.push(await save(`If ${cause}, the Kafka consumer lags.`));
    const before = await gets(prompt, { threshold: 0.01 });
    const [first, left] = [notes.find(({ uri }) => uri === before[0]), notes.find(({ uri }) => !before.includes(uri))];
    await correct(first, 'wrong', prompt);
    expect(await gets(prompt, { threshold: 0.01 })).toEqual([...before.slice(1), left.uri]);

    const cents = await save(CENTS);
    await correct(cents, 'missed', prompt);
    const inSession = () => gets(prompt, { threshold: 0.01, session_id: 'one' });
    expect([await inSession(), await inSession()]).toEqual([[cents.uri, ...before.slice(1)], []]);
  });

  test('brings the passage of a document that fits, and a newer note in the place of its own', async () => {
    const hub = await newHub();
    const { save, gets, correct } = using(hub);
    const sections = ['Login', 'Search', 'Yen'].map(
      (name) => `# ${name}\n\n${`${name} has its own rules. `.repeat(60)}`,
    );
    const manual = await hub.call('POST', '/knowledge-bases/private/documents', {
      uri: 'docs://manual',
      text: sections.join('\n\n'),
    });
    await correct(manual, 'missed', JPY);
    expect((await hub.dispatch({ type: 'prompt', prompt: JPY, ...SHOP })).context).toContain('Yen has its own');

    const older = await save('The staging database is on port 5433.');
    await correct(older, 'missed', 'rehearse the launch');
    const newer = await save('The staging database is on port 6543.');
    expect(await gets('rehearse the launch')).toEqual([newer.uri]);
    await correct(older, 'missed', 'rehearse the launch');
    expect(await gets('rehearse the launch')).toEqual([older.uri]);
  });

  test('works on an error, a file and a command, whose texts are not kept', async () => {
    const hub = await newHub();
    const { save, rows, last, correctLast } = using(hub);
    const failure = (error) => ({ type: 'post_exec', command: 'make', exit_code: 1, error });
    const touch = (path) => ({ type: 'file', access: 'edit', files: [path] });
    const run = (command) => ({ type: 'pre_exec', command });
    const cents = await save(CENTS);
    for (const [phase, text, event, again, other] of [
      [
        'error',
        'ERR_OSSL_EVP_UNSUPPORTED means that webpack needs the legacy provider.',
        failure('hash.js:71: Error: ERR_OSSL_EVP_UNSUPPORTED in zanzibar'),
        failure('hash.js:99: Error: ERR_OSSL_EVP_UNSUPPORTED in zanzibar'),
        failure('Error: webpack build: ERR_OSSL_EVP_UNSUPPORTED'),
      ],
      [
        'file',
        'Never edit src/gen.ts or src/schema.ts by hand: they are generated.',
        touch('src/gen.ts'),
        touch('src/gen.ts'),
        touch('src/schema.ts'),
      ],
      [
        'command',
        'Never run `terraform apply` on a Friday. Never run `npm publish` by hand.',
        run('terraform apply'),
        run('cd infra && terraform apply -auto-approve'),
        run('npm publish'),
      ],
    ]) {
      const note = await save(text);
      expect(await rows(event), phase).toEqual([note.uri]);
      await correctLast(note, 'wrong', phase);
      expect((await last(phase)).corrections).toMatchObject([{ signal: 'wrong', phase }]);
      const inSession = { ...again, session_id: phase };
      expect([await rows(inSession), await rows(inSession)], phase).toEqual([[], []]);
      const { items } = await hub.call('GET', `/recalls?phase=${phase}`);
      expect(items.map(({ results }) => results[0].verdict)).toEqual(['marked_wrong', 'injected']);

      await correctLast(cents, 'missed', phase);
      expect([await rows(again), await rows(other)], phase).toEqual([[cents.uri], [note.uri]]);
    }
    const logged = await hub.actor.db.selectFrom('recalls').selectAll().execute();
    expect(JSON.stringify([logged, await stored(hub)])).not.toContain('zanzibar');
  });

  test('on a follow-up or a prompt that was not kept holds for just that, and not for every "yes"', async () => {
    const hub = await newHub();
    const { save, gets, last, correctLast } = using(hub);
    const note = await save(CENTS);
    const yes = (last_message) => gets('yes, do it', { last_message });
    await yes('Shall I add yen to the checkout page?');
    expect((await last()).is_follow_up).toBe(true);
    await correctLast(note, 'missed');
    expect(await yes('Shall I add yen to the checkout page?')).toEqual([note.uri]);
    expect([await yes('Shall I rename the logger module?'), await yes()]).toEqual([[], []]);

    await gets(JPY, { log_prompt: false });
    await correctLast(note, 'missed');
    expect(await gets(JPY)).toEqual([note.uri]);
  });

  test('works on a past session, and goes with it', async () => {
    const hub = await newHub();
    const { gets, last, correctLast } = using(hub);
    await hub.call('POST', '/history', { sessions: SESSIONS });
    expect(await gets(DUPLICATE_REFUNDS)).toEqual(['session://refunds-1']);
    await correctLast((await last()).past_session, 'wrong');
    expect(await gets(DUPLICATE_REFUNDS)).toEqual([]);
    expect(await last()).toMatchObject({
      past_session: { verdict: 'marked_wrong' },
      corrections: [{ session_id: 'refunds-1' }],
    });
    await hub.call('DELETE', '/history/refunds-1');
    expect(await stored(hub)).toEqual([]);
  });

  test('outlives the log with no text, sleeps while its memory is forgotten, and goes with a purge or a clear', async () => {
    const hub = await newHub();
    const { save, gets, last, correct, correctLast } = using(hub);
    const note = await save(CENTS);
    await gets(JPY);
    await correctLast(note, 'missed');
    await dropExpiredRows(hub.actor.db, { promptDays: -1, auditDays: 30, observationDays: 30 });
    expect(await last()).toBeUndefined();
    expect(JSON.stringify(await stored(hub))).not.toMatch(/charg|custom|support/);
    expect((await hub.call('GET', '/corrections')).items).toMatchObject([{ uri: note.uri, prompt: '' }]);
    expect(await gets(JPY)).toEqual([note.uri]);

    await hub.call('DELETE', `/memories/${note.id}`);
    expect([await gets(JPY), (await hub.call('GET', '/corrections')).items]).toEqual([[], []]);
    await hub.call('POST', `/memories/${note.id}/restore`, {});
    expect(await gets(JPY)).toEqual([note.uri]);

    const secret = await save('The acquisition is called Zanzibar.');
    await correct(secret, 'missed', 'plan the merger');
    await correct(note, 'missed', 'what does Zanzibar cost');
    await hub.call('DELETE', `/memories/${secret.id}?purge=true`);
    expect([(await stored(hub)).length, await gets(JPY)]).toEqual([1, [note.uri]]);
    await hub.call('DELETE', '/recalls');
    expect(await stored(hub)).toEqual([]);
  });

  test("is one user's, and reaches nothing that they may not read or that is out of scope", async () => {
    const { admin, one, two } = await newTeam();
    await admin.call('POST', '/knowledge-bases', { name: 'team', visibility: 'team' });
    const [first, second] = [using(one), using(two)];
    const [redis, cents] = [
      await using(admin).save(REDIS, { kb: 'team' }),
      await using(admin).save(CENTS, { kb: 'team' }),
    ];
    const { id } = await first.correct(redis, 'wrong', MISLEADING);
    await first.correct(cents, 'missed', JPY);
    expect([await first.gets(MISLEADING), await first.gets(JPY)]).toEqual([[], [cents.uri]]);
    expect([await second.gets(MISLEADING), await second.gets(JPY)]).toEqual([[redis.uri], []]);

    const refusal = (fields) => two.status('POST', '/corrections', { ref: cents.id, signal: 'missed', ...fields });
    expect(await two.status('DELETE', `/corrections/${id}`)).toBe(404);
    expect(await refusal({ query_id: (await first.last()).query_id })).toBe(404);
    expect(await refusal({ ref: (await first.save('Mine alone.')).id, prompt: JPY, ...SHOP })).toBe(404);
    for (const bad of [{ prompt: JPY, repo: 'example.com/other' }, SHOP, { prompt: ' ', ...SHOP }])
      expect(await refusal(bad)).toBe(400);

    await admin.call('PATCH', '/knowledge-bases/team', { visibility: 'members' });
    expect([await first.gets(JPY), (await one.call('GET', '/corrections')).items]).toEqual([[], []]);
  });

  test('costs no query before the first, or after the last is undone', async () => {
    const hub = await newHub();
    const { save, correct } = using(hub);
    const note = await save(REDIS);
    async function readsCorrections() {
      const queries = [];
      const db = hub.actor.db.withPlugin({
        transformQuery: ({ node }) => (queries.push(node), node),
        transformResult: async ({ result }) => result,
      });
      const user = await db.selectFrom('users').selectAll().executeTakeFirst();
      await previewRecall({ ...hub.actor, db, user }, { prompt: MISLEADING, ...SHOP }, { ofSubject: async () => {} });
      return JSON.stringify(queries).includes('corrections');
    }
    expect(await readsCorrections()).toBe(false);
    const { id } = await correct(note, 'wrong', MISLEADING);
    expect(await readsCorrections()).toBe(true);
    await hub.call('DELETE', `/corrections/${id}`);
    expect(await readsCorrections()).toBe(false);
  });

  test('is made, explained and undone on the command line', async () => {
    const user = newUser({ atHome: true });
    const [redis, cents] = [await user.json(['memorize', REDIS]), await user.json(['memorize', CENTS])];
    const explained = async (prompt) => (await user.run(['recall', prompt])).stdout;
    await (await user.api()).dispatch({ type: 'prompt', prompt: MISLEADING });
    const { id } = await user.json(['feedback', redis.uri, 'wrong']);
    expect(await explained(MISLEADING)).toContain(`left out: you marked it as wrong here, in correction ${id}`);
    await user.json(['feedback', cents.uri, 'missed', '--prompt', JPY]);
    expect(await explained(`${JPY} too, today`)).toContain(
      'injected: you said that it should have come up for a prompt like',
    );
    await user.json(['feedback', id, 'undo']);
    expect(await explained(MISLEADING)).toContain('1 memory would be injected');
    await user.json(['feedback', redis.uri, 'positive', '--prompt', JPY], { code: 2 });
  });
});

describeWith(['the local model'], 'a correction, with the local model', () => {
  test('holds for the same request in other words', async () => {
    const user = newUser({ env: withModel() });
    const { save, gets, correct } = using(await user.api());
    const note = await save('Ask Mei before you touch anything that the auditors see.');
    await user.json(['backfill']);
    const [reworded, other] = ['bill our clients in Japanese currency', 'make the sidebar collapsible'];
    expect(await gets(reworded)).toEqual([]);
    await correct(note, 'missed', 'charge our customers in Japanese yen');
    expect([await gets(reworded), await gets(other)]).toEqual([[note.uri], []]);
  });
});

test("a correction goes with a team's copy", async () => {
  const [hub, member] = [await newMachine(), await newMachine(ON_SQLITE)];
  await hub.call('POST', '/knowledge-bases', { name: 'team', visibility: 'team' });
  await hub.save(CENTS, { kb: 'team' });
  const local = new HubClient({ kind: 'local', store: member.user.store }, 60_000);
  const target = { kind: 'remote', url: hub.url, key: { value: (await addMember(hub, 'one')).key, source: 'flag' } };
  const sync = () => new TeamSync({ target, syncsPrivate: false }, local).run();
  const share = (visibility) => hub.call('PATCH', '/knowledge-bases/team', { visibility }).then(sync);
  const { gets, correct } = using(member);
  await sync();
  const [note] = await member.find('cents');
  await correct(note, 'missed', JPY);
  expect(await gets(JPY)).toEqual([note.uri]);
  await share('members');
  await share('team');
  expect([(await member.find('cents')).length, await gets(JPY)]).toEqual([1, []]);
});

test("a correction holds for a repository's memory file too", async () => {
  const user = newUser();
  const cwd = await user.repo('shop', 'https://example.com/acme/shop.git');
  const run = (...args) => user.json(args, { cwd });
  const { uri } = await run('memorize', CENTS, '--kb', 'git');
  await run('feedback', uri, 'missed', '--prompt', JPY);
  expect(await run('recall', JPY)).toMatchObject({ injected: [uri], corrections: [{ uri }] });
});
