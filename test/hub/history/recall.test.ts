import { afterEach, describe, expect, test, vi } from 'vitest';
import { periodIn, requirePeriod } from '../../../src/hub/recall/history/periods.ts';
import { newHub } from '../../support/hub.ts';
import { daysBack, DUPLICATE_REFUNDS, session, SESSIONS, SHOP, turn } from '../../support/past-sessions.ts';

async function shop(...more) {
  const hub = await newHub();
  await hub.call('POST', '/history', { sessions: [...SESSIONS, ...more] });
  const search = (request) => hub.call('POST', '/history/search', { ...SHOP, ...request });
  return {
    ...hub,
    search,
    found: async (request) => (await search(request)).results.map((hit) => hit.session_id),
    context: async (event) => (await hub.dispatch({ ...SHOP, ...event })).context ?? '',
  };
}
const urisIn = (context) => [...context.matchAll(/^[\d.]+ \| (\S+)/gm)].map(([, uri]) => uri);

test('search goes by words, date, file and agent, within the project', async () => {
  const { found, search } = await shop(
    session('other-1', [turn('Duplicate refunds here too', 'Fixed.')], { repo: 'example.com/acme/blog' }),
  );
  expect((await search({ query: 'duplicate refunds' })).results).toMatchObject([
    {
      session_id: 'refunds-1',
      agent: 'claude',
      resume: 'claude --resume refunds-1',
      excerpt: expect.stringContaining('idempotency key'),
    },
  ]);
  for (const [request, ids] of [
    [{ query: '搜索为什么慢' }, ['search-1']],
    [{ limit: 2, offset: 1 }, ['refunds-1', 'mail-1']],
    [{ query: 'what did we work on yesterday?' }, ['images-1']],
    [{ query: '昨天做了什么' }, ['images-1']],
    [{ query: 'refunds 3 days ago' }, ['refunds-1']],
    [{ query: 'the refunds of 2019-01-01' }, ['refunds-1']],
    [{ query: 'refunds', when: 'yesterday' }, []],
    [{ agent: 'codex' }, ['images-1']],
    [{ file: 'src/billing/' }, ['refunds-1']],
    [{ file: 'src/media/resiz_.ts' }, []],
    [{ query: 'resize.ts' }, ['images-1']],
    [{ query: 'kubernetes' }, []],
  ])
    expect([request, await found(request)]).toEqual([request, ids]);
  expect((await found({ query: 'duplicate refunds', all: true })).toSorted()).toEqual(['other-1', 'refunds-1']);
});

describe('a named day', () => {
  afterEach(() => vi.useRealTimers());
  // A Thursday morning in Shanghai, and still Wednesday in UTC.
  const atThursday = () => vi.useFakeTimers({ now: new Date('2026-03-04T23:00:00Z'), toFake: ['Date'] });
  const dayOf = (time) => new Date(Date.parse(time) + 8 * 3_600_000).toISOString().replace('T00:00:00.000Z', '');

  test.each([
    ['yesterday', '2026-03-04', '2026-03-05'],
    ['last Tuesday', '2026-03-03', '2026-03-04'],
    ['on Friday', '2026-02-27', '2026-02-28'],
    ['last week', '2026-02-23', '2026-03-02'],
    ['two weeks ago', '2026-02-16', '2026-02-23'],
    ['the last 3 days', '2026-03-02', '2026-03-06'],
    ['last month', '2026-02-01', '2026-03-01'],
    ['in December', '2025-12-01', '2026-01-01'],
    ['in May', '2025-05-01', '2025-06-01'],
    ['March 2', '2026-03-02', '2026-03-03'],
    ['2025-11-30', '2025-11-30', '2025-12-01'],
    ['since February', '2026-02-01', '2026-03-06'],
    ['before 2026-03-01', '1970-01-01', '2026-03-01'],
    ['前天', '2026-03-03', '2026-03-04'],
    ['上周二', '2026-02-24', '2026-02-25'],
    ['上週', '2026-02-23', '2026-03-02'],
    ['三天前', '2026-03-02', '2026-03-03'],
    ['12月', '2025-12-01', '2026-01-01'],
    ['2月14日', '2026-02-14', '2026-02-15'],
  ])("%s is on the caller's clock", async (written, since, until) => {
    atThursday();
    const { period, rest } = await periodIn(`deploy ${written} failed`, 480);
    expect([dayOf(period.since), dayOf(period.until), rest]).toEqual([since, until, 'deploy   failed']);
    expect(await requirePeriod(written, 480)).toEqual(period);
  });

  test('is not found in other words', async () => {
    for (const text of [
      'it may fail now',
      'the 2s timeout',
      'today() is wrong',
      'the Monday cron',
      '2026-03-01 10:00:03 panic',
    ])
      expect([text, await periodIn(text, 0)]).toEqual([text, undefined]);
    await expect(requirePeriod('soonish', 0)).rejects.toThrow('not a day');
  });
});

describe('a prompt', () => {
  const asks = { type: 'prompt', prompt: DUPLICATE_REFUNDS };

  test('gets one past session, behind the notes, once, and never its own', async () => {
    const { context, save, call } = await shop();
    await save('Duplicate refunds from the payment webhook are logged as warnings', { uri: 'note://0', ...SHOP });
    const block = await context({ ...asks, session_id: 'now' });
    expect(urisIn(block)).toEqual(['note://0', 'session://refunds-1']);
    expect(block).toMatch(/\[past session of claude, 3 days ago\] .*idempotency key/);
    expect((await call('GET', '/recalls')).items[0].past_session).toMatchObject({
      session_id: 'refunds-1',
      verdict: 'injected',
    });
    expect(await context({ ...asks, session_id: 'now' })).toBe('');
    expect(urisIn(await context({ ...asks, session_id: 'refunds-1' }))).toEqual(['note://0']);
    expect(await context({ ...asks, repo: 'example.com/acme/blog' })).toBe('');
  });

  test('gets none on weak evidence', async () => {
    const { context } = await shop();
    for (const prompt of ['look at the screens', 'add a coupon field to the payment form', 'continue', '帮我看看'])
      expect([prompt, await context({ type: 'prompt', prompt })]).toEqual([prompt, '']);
  });
});

test('an error that was solved before brings its fix, wherever its line has moved', async () => {
  const { context } = await shop();
  const failed = (output, session_id) =>
    context({ type: 'post_exec', command: 'npm test', exit_code: 1, output, session_id });
  const again = 'src/db/store.ts:58:3: SqliteError: database is locked';
  expect(await failed(again, 'now')).toMatch(/phase="error">\n.* session:\/\/images-1 .*--maxWorkers=1/);
  expect([await failed(again, 'now'), await failed('store.ts:41:7: SqliteError: no such table: carts', 'now')]).toEqual(
    ['', ''],
  );
});

test('a failed assertion brings no fix, since its cause is a new one each time', async () => {
  const error = 'error: expect(received).toContainEqual(expected)\n(fail) totals round half up';
  const fixed = { kind: 'fixed', command: 'bun test', error, remedy: 'It passed after edits to src/totals.ts.' };
  const { context } = await shop(session('totals-1', [turn('Round the totals.', 'They are rounded.', fixed)]));
  expect(await context({ type: 'post_exec', command: 'bun test', exit_code: 1, output: error })).toBe('');
});

test('boot says where the last session on this branch ended, unless a handoff does', async () => {
  const { context, call } = await shop(
    session('hello-1', [turn('hi', 'Hello!')], { at: daysBack(0.1) }),
    session('feature-1', SESSIONS[0].turns, { branch: 'feature', at: daysBack(0.2) }),
  );
  const starts = { type: 'session_start' };
  expect(await context(starts)).toMatch(
    /last session on main: codex, 24 hours ago, session:\/\/images-1.*\n.*blurry.*\nEnded with: .*higher density.\nEdited: src\/media\/resize.ts/,
  );
  expect(await context({ ...starts, branch: 'feature' })).toContain('session://feature-1');
  for (const other of [{ branch: 'new' }, { source: 'compact' }, { type: 'subagent_start' }])
    expect(await context({ ...starts, ...other })).not.toContain('The last session');
  await call('POST', '/handoffs', { text: 'Next: the cache.', ...SHOP });
  expect(await context(starts)).not.toContain('The last session');
});
