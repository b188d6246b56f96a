import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newHub } from '../../support/hub.ts';
import { describeOnBothDrivers } from '../../support/programs.ts';
import { newUser, write } from '../../support/user.ts';

const SHOP = { repo: 'example.com/acme/shop', branch: 'main' };
const holding = (user, text) =>
  Object.entries(user.stored(user.home)).flatMap(([name, bytes]) => (bytes.includes(text) ? [name] : []));

describeOnBothDrivers('memories', (options, driver) => {
  test('a save is created, then unchanged, and by URI updated with its versions kept', async () => {
    const user = newUser({ ...options, atHome: true });
    const first = await user.json(['memorize', 'Use pnpm', '--tag', 'tools', '--tag', 'js,ci']);
    expect(first).toMatchObject({
      status: 'created',
      uri: 'memory://use-pnpm',
      title: 'Use pnpm',
      tags: ['tools', 'js', 'ci'],
      scope: 'global',
      origin: 'cli',
      version: 1,
    });
    expect(await user.json(['memorize'], { input: '\uFEFFUse pnpm\r\n' })).toMatchObject({
      status: 'unchanged',
      id: first.id,
    });
    expect(await user.json(['memorize', 'Use bun', '--uri', first.uri])).toMatchObject({
      status: 'updated',
      id: first.id,
      version: 2,
      title: 'Use bun',
      tags: first.tags,
    });

    expect(await user.uris('pnpm')).toEqual([]);
    expect((await user.json(['get', first.id, '--history'])).history.map(({ text }) => text)).toEqual([
      'Use bun',
      'Use pnpm',
    ]);
    expect(await user.json(['restore', first.uri, '--version', '1'])).toMatchObject({ text: 'Use pnpm', version: 3 });
    expect(await user.uris('pnpm')).toEqual([first.uri]);
    expect(await user.json(['request', 'GET', 'store/check'])).toMatchObject({ ok: true, driver });
    for (const file of user.database ? ['hub.json'] : ['hub.db', 'hub.json'])
      expect(statSync(join(user.store, file)).mode & 0o777).toBe(0o600);
    expect(statSync(user.path('.memhub')).mode & 0o777).toBe(0o700);
  });

  test('a generated URI never overwrites another memory', async () => {
    const { save } = await newUser(options).api();
    const uris = [];
    for (let n = 0; n < 6; n++) uris.push((await save(`step ${n}`, { title: '发布 Steps', ...SHOP })).uri);
    expect(uris.slice(0, 2)).toEqual(['project://shop/发布-steps', 'project://shop/发布-steps-2']);
    expect(new Set(uris).size).toBe(6);
  });

  test('reads see global, this repository and this branch, and prefer the narrowest', async () => {
    const { save, find, call } = await newUser(options).api();
    for (const scope of ['global', 'repo', 'branch']) {
      await save(`walrus for ${scope}`, { scope, ...SHOP });
      await save(`${scope} wins`, { uri: 'note://same', scope, ...SHOP });
    }
    const seenFrom = async (place) => (await find('walrus', place)).map(({ scope }) => scope).toSorted();
    expect(await seenFrom(SHOP)).toEqual(['branch', 'global', 'repo']);
    expect(await seenFrom({ ...SHOP, branch: 'other' })).toEqual(['global', 'repo']);
    expect(await seenFrom({ repo: 'example.com/acme/other', branch: 'main' })).toEqual(['global']);
    expect(await seenFrom({ all: true })).toEqual(['branch', 'global', 'repo']);

    const get = async (place) =>
      (await call('GET', `/memories/${encodeURIComponent('note://same')}?${new URLSearchParams(place)}`)).text;
    expect([await get(SHOP), await get({ repo: SHOP.repo }), await get({})]).toEqual([
      'branch wins',
      'repo wins',
      'global wins',
    ]);
    expect((await find('wins', SHOP)).map(({ snippet }) => snippet)).toEqual(['branch wins']);
    expect((await save('Be brief', { uri: 'preferences://user', ...SHOP })).scope).toBe('global');
  });

  test('a match is found though thousands in other repositories match better', async () => {
    const { call, save, find } = await newUser(options).api();
    await save('The ledger closes nightly', SHOP);
    for (let batch = 0; batch < 5; batch++) {
      const rows = Array.from({ length: 500 }, (_, n) => ({
        title: 'ledger',
        text: `ledger ${batch}x${n} ${n === 0 ? 'quokka' : ''}`,
      }));
      await call('POST', '/import', { rows, repo: 'example.com/acme/other' });
    }
    expect((await find('quokka ledger', SHOP)).map(({ snippet }) => snippet)).toEqual(['The ledger closes nightly']);
  });

  test('an old memory is found by two words together, though each is in hundreds of newer ones', async () => {
    const { save, call, find } = await newUser(options).api();
    const { uri } = await save('The zeppelin needs a hangar.');
    for (const [batch, word] of ['zeppelin', 'hangar', 'hangar', 'hangar', 'hangar'].entries()) {
      const rows = Array.from({ length: 500 }, (_, n) => ({ text: `${word} ${batch}x${n}` }));
      await call('POST', '/import', { rows });
    }
    expect((await find('zeppelin hangar'))[0].uri).toBe(uri);
  });

  test('forget hides, restore brings back, and purge leaves no trace on disk', async () => {
    const user = newUser(options);
    const { save, call, dispatch } = await user.api();
    await call('POST', '/import', { rows: Array.from({ length: 300 }, (_, n) => ({ text: `filler number ${n}` })) });
    const { uri, id } = await save('The qzxwombat launch is in May');
    await save('The qzxwombat launch moved to June', { uri });
    await dispatch({ type: 'prompt', prompt: 'when is the qzxwombat launch?' });

    await user.json(['forget', uri]);
    expect(await user.uris('qzxwombat')).toEqual([]);
    expect(await user.error(['get', uri])).toMatchObject({
      code: 'not_found',
      hint: expect.stringContaining('restore'),
    });
    expect((await user.json(['list', '--deleted'])).items.map((memory) => memory.id)).toEqual([id]);
    await user.json(['restore', uri]);
    expect(await user.uris('qzxwombat launch')).toEqual([uri]);

    expect(holding(user, 'moved to June')).not.toEqual([]);
    expect((await user.error(['forget', uri, '--purge'], { code: 2 })).hint).toBe('Add --yes.');
    expect(await user.json(['forget', uri, '--purge', '--yes'])).toMatchObject({ status: 'purged' });
    expect(holding(user, 'moved to June')).toEqual([]);
    expect(holding(user, 'launch is in May')).toEqual([]);
    expect((await user.error(['restore', id])).code).toBe('not_found');
  });

  test('purge erases the words from the index and from the prompts that found them', async () => {
    const user = newUser(options);
    const { save, dispatch, find } = await user.api();
    const { id } = await save('The qzxwombat launch is in May');
    await dispatch({ type: 'prompt', prompt: 'when is the qzxwombat launch?' });
    await find('qzxwombat');
    await user.json(['forget', id, '--purge', '--yes']);
    expect(holding(user, 'qzxwombat')).toEqual([]);
  });

  test('search takes any words, in Chinese and English, and never query syntax', async () => {
    const { save, find } = await newUser(options).api();
    const cases = {
      订单服务的退款接口必须带幂等键: ['退款', '幂等键是什么'],
      部署前先跑pnpm构建再重启nginx: ['nginx', 'PNPM'],
      'The pre-commit hook lints': ['pre-commit'],
      'Users are loaded in src/api/user.ts': ['src/api/user.ts'],
      "Workers can't share sockets": ["can't share"],
      'The engine is C++': ['C++'],
      'Refund webhooks need an idempotency key': ['what did we decide about refund webhooks'],
    };
    for (const text of Object.keys(cases)) await save(text);
    for (const [text, queries] of Object.entries(cases)) {
      for (const query of queries) expect((await find(query))[0]?.snippet, query).toBe(text);
    }
    for (const query of [
      '',
      '"',
      "can't",
      'a AND (',
      'NEAR(x y)',
      '*',
      'title: ^x',
      '\0',
      '\ud800',
      "'; drop table memories; --",
    ]) {
      expect(await find(query), query).toBeInstanceOf(Array);
    }
  });

  test('tags filter, and a list pages without gaps or repeats', async () => {
    const { call, find } = await newUser(options).api();
    const rows = Array.from({ length: 25 }, (_, n) => ({
      text: `otter ${n}`,
      tags: [n < 3 ? '100%' : '1000'],
      created_at: '2026-01-01T00:00:00Z',
    }));
    await call('POST', '/import', { rows });
    expect(await find('otter', { tags: ['100%'], limit: 50 })).toHaveLength(3);
    const texts = [];
    for (let page = { next_cursor: '' }; page.next_cursor !== null;) {
      page = await call('GET', `/memories?limit=10&cursor=${page.next_cursor}`);
      texts.push(...page.items.map(({ text }) => text));
    }
    expect(texts.toSorted()).toEqual(rows.map(({ text }) => text).toSorted());
  });

  test('secrets reach neither the store, the logs nor an export', async () => {
    const user = newUser(options);
    const { dispatch, find, key } = await user.api();
    const secret = 'made-up-Pw-4821';
    await user.json(['memorize', `export DB_PASSWORD=${secret}`]);
    await user.json(['memorize', `密码是 ${secret}`, '-t', `password: ${secret}`, '--tag', `token=${secret}`]);
    await user.json(['handoff', `connect with postgres://app:${secret}@db/shop`]);
    await user.json(['rule', 'add', '--warn', 'psql*', '--reason', 'careful']);
    await dispatch({ type: 'prompt', prompt: `log in, the password is ${secret}` });
    await dispatch({ type: 'pre_exec', command: `PGPASSWORD=${secret} psql` });
    await find(`密码是 ${secret}`);

    expect((await user.run(['export'])).stdout).toContain('export DB_PASSWORD=[REDACTED]');
    for (const trace of [secret, 'pw-4821', key]) expect(holding(user, trace)).toEqual([]);
  });

  test('injected text is never stored again', async () => {
    const user = newUser(options);
    const { save, dispatch, find, send } = await user.api();
    for (let n = 0; n < 3; n++) await save('use pnpm');
    const { context } = await dispatch({ type: 'prompt', prompt: 'should I use pnpm?' });
    const boot = (await dispatch({ type: 'session_start' })).context;
    for (const text of ['<recall>use pnpm</recall>', context, context.split('\n')[1], boot]) {
      expect((await send('POST', '/memories', { text })).status).toBe(400);
    }
    expect((await save(`${context}\nCI caches the store`)).text).toBe('CI caches the store');
    expect(await find('pnpm')).toHaveLength(1);
  });

  test('export, then import into an empty store, gives the same export', async () => {
    const [from, to] = [newUser(options), newUser(options)];
    const { save } = await from.api();
    await save('  indented\r\nline two 中文 😀\n', { tags: ['a'], title: 'Odd text', ...SHOP });
    await save('on a branch', { scope: 'branch', ...SHOP });
    for (const text of ['one', 'two', 'three']) await save(text, { uri: 'note://versions' });
    const exported = (await from.run(['export'])).stdout;
    expect(exported.trim().split('\n')).toHaveLength(3);

    const inAnotherRepo = { cwd: await to.repo('elsewhere'), input: exported };
    expect(await to.json(['import', '-'], inAnotherRepo)).toEqual({ created: 3, updated: 0, unchanged: 0, failed: 0 });
    expect((await to.run(['export'])).stdout).toBe(exported);
    await to.json(['memorize', '--uri', 'note://versions', 'four']);
    expect(await to.json(['import', '-'], inAnotherRepo)).toEqual({ created: 0, updated: 0, unchanged: 3, failed: 0 });
    expect((await to.json(['get', 'note://versions'])).text).toBe('four');
  });

  test('import keeps the good rows, and names the bad ones by line', async () => {
    const user = newUser({ ...options, atHome: true });
    const lines = [
      '# notes',
      '{"text":"好的 first"}',
      '',
      '{"text":',
      '{"text":"x","created_at":"01/02/2026"}',
      '{"text":"y","scope":"repo"}',
      '{"title":"Only a title","text":""}',
      '{"title":"Deploy","content":"under another name"}',
    ];
    const file = write(join(user.tmp, 'rows.jsonl'), Buffer.from(`\uFEFF${lines.join('\r\n')}`, 'utf16le'));
    const result = await user.json(['import', file], { code: 1 });
    expect(result).toMatchObject({
      created: 2,
      failed: 4,
      errors: [{ line: 4 }, { line: 5, message: expect.stringContaining('ISO 8601') }, { line: 6 }, { line: 8 }],
    });
    expect((await user.json(['list'])).items.map(({ text }) => text).toSorted()).toEqual([
      'Only a title',
      '好的 first',
    ]);
  });

  test('import neither undoes a newer memory nor drops a different one, however often it runs', async () => {
    const { call, save } = await newUser(options).api();
    await save('new preference', { uri: 'preferences://user' });
    const old = { uri: 'preferences://user', updated_at: '2020-01-01T00:00:00Z' };
    const rows = [
      { ...old, text: 'an earlier version' },
      { ...old, text: 'from the old laptop', id: crypto.randomUUID() },
      ...['A', 'B'].map((service) => ({ title: `Timeout of ${service}`, text: '30 seconds' })),
    ];
    expect(await call('POST', '/import', { rows })).toMatchObject({ created: 3, updated: 0, unchanged: 1 });
    expect(await call('POST', '/import', { rows })).toMatchObject({ unchanged: 4 });
    expect((await call('GET', `/memories/${encodeURIComponent(old.uri)}`)).text).toBe('new preference');
  });

  test('markup makes no title, and only what memhub injects is taken out of a text', async () => {
    const { save } = await newUser(options).api();
    expect((await save('---\ntags: x\n---\n\n```sh\nmake ship\n```')).title).toBe('make ship');
    expect((await save('build \u001B[31mfailed\u001B[0m')).text).toBe('build failed');
    for (const text of ['Use `<recall>x</recall>` tags', 'Scores:\n0.95 | https://example.com | best'])
      expect((await save(text)).text).toBe(text);
  });

  test('a 5 MB memory is found by its passage; a larger one or a larger request is refused', async () => {
    const user = newUser({ ...options, atHome: true });
    const { find, send } = await user.api();
    const filler = 'Nothing of note happens on this line.\n'.repeat(68_000);
    await user.json(['memorize'], { input: `${filler}The zeppelin docks at gate 7.\n${filler}` });
    expect((await find('zeppelin'))[0].snippet).toContain('The zeppelin docks at gate 7.');
    expect((await user.error(['memorize'], { input: filler.repeat(3) })).code).toBe('too_large');
    expect((await send('POST', '/memories', { text: filler.repeat(3) })).status).toBe(413);
    expect(
      (
        await user.error(['request', 'POST', '/search', '--body', '-'], {
          input: JSON.stringify({ query: filler.repeat(5) }),
        })
      ).code,
    ).toBe('too_large');
  });
});

test('a long document that was just searched shows its new text after an edit, and none once forgotten', async () => {
  const { save, find, call } = await newHub();
  const filler = 'Nothing of note happens in this paragraph.\n\n'.repeat(5000);
  for (const time of ['noon', 'dusk']) {
    const { id } = await save(`${filler}The zeppelin docks at ${time}.`, { uri: 'doc://long', format: 'markdown' });
    for (let search = 0; search < 2; search++) expect((await find('zeppelin'))[0].snippet).toContain(time);
    if (time === 'dusk') await call('DELETE', `/memories/${id}`);
  }
  expect(await find('zeppelin')).toEqual([]);
});
