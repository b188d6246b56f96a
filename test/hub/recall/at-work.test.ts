import { describe, expect, test } from 'vitest';
import { newHub } from '../../support/hub.ts';
import { testFrom } from '../../support/programs.ts';
import { eventually } from '../../support/user.ts';

const SHOP = { repo: 'example.com/acme/shop', branch: 'main', cwd: '/code/shop' };
const OPENSSL = 'ERR_OSSL_EVP_UNSUPPORTED in the build: set NODE_OPTIONS=--openssl-legacy-provider';
const GENERATED = 'src/gen/api.ts is generated, do not edit';
const FAILURE = `${'compiling a module\n'.repeat(3000)}Error: error:0308010C:digital envelope routines::unsupported
    at new Hash (node:internal/crypto/hash:69:19)
  code: 'ERR_OSSL_EVP_UNSUPPORTED'
${'cleaning up\n'.repeat(3000)}`;

const urisIn = (context = '') => [...context.matchAll(/^[\d.]+ \| (\S+)/gm)].map(([, uri]) => uri);

async function shop(...texts) {
  const hub = await newHub();
  for (const [index, text] of texts.entries()) await hub.save(text, { uri: `note://${index}`, ...SHOP });
  const send = (event) => hub.dispatch({ ...SHOP, ...event });
  return { ...hub, send, recalled: async (event) => urisIn((await send(event)).context) };
}

describe('a failed command', () => {
  const failed = { type: 'post_exec', command: 'npm run build', exit_code: 1, output: FAILURE };

  test('recalls on the error in the middle of its log, tells the user, and stores none of it', async () => {
    const { send, actor, call } = await shop(OPENSSL, 'Compiling a module for the build is cached');
    const { context, recalled } = await send(failed);

    expect(context).toContain('phase="error"');
    expect(urisIn(context)).toEqual(['note://0']);
    expect(recalled).toMatch(/^memhub recalled: ERR_OSSL_EVP_UNSUPPORTED in the build/);
    expect((await call('GET', '/recalls?phase=error')).items).toMatchObject([{ prompt: '', injected: ['note://0'] }]);
    const logged = await actor.db
      .selectFrom('recalls')
      .innerJoin('recall_hits', 'id', 'recall_id')
      .selectAll()
      .execute();
    expect(JSON.stringify(logged)).not.toMatch(/envelope|OSSL|npm/);
  });

  test('is told from a passing one by its exit code or, behind a pipe, by its output', async () => {
    const { recalled } = await shop(OPENSSL);
    expect(await recalled({ ...failed, exit_code: 0 })).toEqual([]);
    expect(await recalled({ ...failed, exit_code: 130 })).toEqual([]);
    expect(await recalled({ ...failed, exit_code: 0, command: 'cat build.log | tail' })).toEqual([]);
    expect(await recalled({ ...failed, exit_code: 0, command: 'npm run build 2>&1 | tail' })).toEqual(['note://0']);
  });

  test('brings the note on that failure, and none that only shares its words', async () => {
    const { recalled } = await shop(
      'If you see "database is locked" in the tests, run them with one worker',
      "Cannot find module 'sharp' means that optional dependencies were skipped",
      '出现 too many open files 时，先执行 ulimit -n 4096',
      'The invoice renderer rounds half up',
      'ModuleNotFoundError for psycopg2: install libpq-dev first',
      'pg_config executable not found: brew install libpq',
      'The upload route runs tsc --noEmit on each script, and rejects it on errors',
      'If signing fails or the tests do not run, do a clean build',
    );
    const cases = [
      ['sqlite3.OperationalError: database is locked', ['note://0']],
      ["Error: Cannot find module 'sharp'", ['note://1']],
      ["Error: Cannot find module 'left-pad'\n  code: 'MODULE_NOT_FOUND'", []],
      ['fatal: too many open files', ['note://2']],
      ['FAIL src/invoice/renderer.test.ts > the invoice renderer rounds half up', []],
      ["ModuleNotFoundError: No module named 'psycopg2'", ['note://4']],
      ["ModuleNotFoundError: No module named 'yaml'", []],
      ['Error: pg_config executable not found.', ['note://5']],
      [
        `$ bun tsc --noEmit\nmain.ts(4,15): error TS2300: Duplicate identifier 'Args'.\nerror: "tsc" exited with code 2`,
        [],
      ],
      ['Testing cancelled because the build failed.', []],
    ];
    for (const [output, uris] of cases) expect([output, await recalled({ ...failed, output })]).toEqual([output, uris]);
  });
});

describe('a file', () => {
  const read = (path, more) => ({ type: 'file', files: [path], access: 'read', ...more });

  test('brings its notes when it is read, edited or named in a command', async () => {
    const { recalled, send } = await shop(GENERATED);
    expect((await send(read('/code/shop/src/gen/api.ts'))).context).toContain('phase="file"');
    for (const event of [
      read('api.ts', { access: 'edit', cwd: '/code/shop/src/gen', folder: 'src/gen' }),
      read('C:\\code\\shop\\src\\gen\\api.ts', { cwd: 'C:\\code\\shop' }),
      { type: 'pre_exec', command: 'cd src && sed -n 1,80p ./gen/api.ts' },
      { type: 'pre_exec', command: 'bash -lc "cat src/gen/api.ts"' },
      { type: 'post_exec', command: 'echo x >> src/gen/api.ts', exit_code: 0 },
    ])
      expect([event, await recalled(event)]).toEqual([event, ['note://0']]);
    for (const event of [
      read('/code/shop/src/api.ts'),
      read('/code/other/src/gen/api.ts'),
      read('/code/shop/src/gen/api.ts', { repo: 'example.com/acme/other' }),
      read('/code/shop/src/gen/api.ts', { transient: true }),
      { type: 'pre_exec', command: 'git commit -m "Touch src/gen/api.ts"' },
    ])
      expect([event, await recalled(event)]).toEqual([event, []]);
  });

  test('brings nothing twice in a session, even to parallel calls, but a subagent gets its own', async () => {
    const { recalled } = await shop(GENERATED);
    const event = read('src/gen/api.ts', { session_id: 'one' });
    expect((await Promise.all([event, event, event].map(recalled))).flat()).toEqual(['note://0']);
    expect(await recalled({ type: 'prompt', session_id: 'one', prompt: 'is src/gen/api.ts generated?' })).toEqual([]);
    expect(await recalled({ ...event, subagent: 'explorer' })).toEqual(['note://0']);
    expect(await recalled({ ...event, subagent: 'explorer' })).toEqual([]);
  });

  test("follows a note's edits, and its down-votes", async () => {
    const { recalled, save, call } = await shop(GENERATED);
    await save('src/gen/client.ts is generated', { uri: 'note://0', ...SHOP });
    expect([await recalled(read('src/gen/api.ts')), await recalled(read('src/gen/client.ts'))]).toEqual([
      [],
      ['note://0'],
    ]);
    for (const signal of ['negative', 'negative'])
      await call('POST', '/feedback', { ref: 'note://0', signal, ...SHOP });
    expect(await recalled(read('src/gen/client.ts'))).toEqual([]);
  });
});

test("a command brings its convention, beside a rule's warning, and a denied one uses nothing up", async () => {
  const { send, call } = await shop('This project uses pnpm');
  await call('POST', '/rules', { action: 'deny', pattern: 'npm install left-pad', reason: 'No', ...SHOP });
  await call('POST', '/rules', { action: 'warn', pattern: 'npm *', reason: 'Careful', ...SHOP });
  const run = (command) => send({ type: 'pre_exec', session_id: 'one', command });

  expect(await run('pnpm install')).not.toHaveProperty('context');
  expect(await run('npm install left-pad')).not.toHaveProperty('context');
  expect((await run('sudo npm i')).context).toMatch(/^Warning.*Careful\n\n<recall .*phase="command">\n.*uses pnpm/);
});

test("a follow-up is read with the agent's proposal, and a prompt with a subject is not", async () => {
  const { recalled, call } = await shop('Refund webhooks need an idempotency key', 'Invoices are rendered with Typst');
  const ask = (prompt, last_message) => recalled({ type: 'prompt', prompt, last_message });
  const proposal =
    'Invoices render with Typst now. All checks pass.\n\nNext I would add a handler for the refund webhooks that Stripe retries, with an idempotency table. Shall I go ahead?';
  const options = 'Two ways:\n1. Add the handler for refund webhooks\n2. Render the invoices with Typst\n\nWhich one?';

  expect(await ask('yes, do it')).toEqual([]);
  expect(await ask('好的，就这么做', proposal)).toEqual(['note://0']);
  expect(await ask('yes, do it', proposal)).toEqual(['note://0']);
  expect((await call('GET', '/recalls')).items[0]).toMatchObject({
    prompt: 'yes, do it',
    results: [{ matched_terms: [] }],
  });
  expect([await ask('option 1', options), await ask('2', options)]).toEqual([['note://0'], ['note://1']]);
  expect(await ask('no, leave it', proposal)).toEqual([]);
  expect(await ask('ok, now upgrade the Kafka broker', proposal)).toEqual([]);
});

test('in a monorepo, the note about the package in hand comes first', async () => {
  const names = ['api', 'web', 'worker'];
  const { recalled } = await shop(
    ...names.map((name) => `In packages/${name}, seed the fixtures before the snapshot tests`),
  );
  for (const [index, name] of names.entries()) {
    const [first] = await recalled({
      type: 'prompt',
      prompt: 'seed the fixtures for snapshot tests',
      package: `packages/${name}`,
    });
    expect(first).toBe(`note://${index}`);
  }
});

test('an old note shows its age', async () => {
  const { call, send } = await shop();
  const rows = [20, 100, 800].map((days) => ({
    text: `gen/${days}.ts is generated`,
    created_at: new Date(Date.now() - days * 86_400_000).toISOString(),
  }));
  await call('POST', '/import', { rows, ...SHOP });
  const { context } = await send({ type: 'file', files: ['gen/20.ts', 'gen/100.ts', 'gen/800.ts'] });
  for (const row of ['| gen/20.ts', '| [3 months old] gen/100.ts', '| [2 years old] gen/800.ts'])
    expect(context).toContain(row);
});

testFrom('ci', 'a note deep in a very large import is tied to its file all the same', async () => {
  const { call, recalled } = await shop();
  for (let batch = 0; batch < 22; batch++) {
    const rows = Array.from({ length: 500 }, (_, n) => ({ text: `Ticket t${batch}x${n} is done` }));
    if (batch === 21) rows[7] = { text: GENERATED, uri: 'note://generated' };
    await call('POST', '/import', { rows, ...SHOP });
  }
  await eventually(async () =>
    expect(await recalled({ type: 'file', files: ['src/gen/api.ts'] })).toEqual(['note://generated']),
  );
});
