// What leaves a hook for the hub, through the installed hook and the Runtime.
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { mockServer } from '../support/servers.ts';
import { connectedUser, newUser, write } from '../support/user.ts';

const TOKEN = `ghp_${'a1B2c3D4e5'.repeat(3)}F6g7H8`;

test("the hub gets a failure's error lines, masked, and a message only with a follow-up", async () => {
  const events = [];
  const hub = await mockServer(async (request, response) => {
    const event = await json(request);
    events.push(event);
    // As a hub that knows no file events answers.
    if (event.type === 'file') response.writeHead(400).end('{"error":{"code":"invalid_input","message":"type"}}');
    else response.end('{"decision":"allow","recalled":"memhub recalled: x"}');
  });
  const user = newUser({ env: { MEMHUB_BASE_URL: hub.url, MEMHUB_API_KEY: 'mh_key' } });
  const run = (event, env) => user.json(['hook', 'run', '--event', JSON.stringify(event)], { env });
  const output = `${'customer list\n'.repeat(50)}fatal: ${TOKEN} was refused\n<private>Error: hidden</private>`;

  await run({ type: 'file', files: ['a.ts'] });
  await run({ type: 'post_exec', command: 'make', exit_code: 2, output });
  await run({ type: 'post_exec', command: 'make', exit_code: 0, output });
  await run({ type: 'stop', output });
  await run({ type: 'prompt', prompt: 'add a cache', last_message: output });
  expect(JSON.stringify(events)).not.toMatch(/customer|ghp_|hidden/);
  expect(events.map(({ error }) => error)).toEqual([
    undefined,
    'fatal: [REDACTED] was refused',
    undefined,
    undefined,
    undefined,
  ]);

  const followUp = { type: 'prompt', prompt: 'ok', last_message: `Shall I rotate ${TOKEN}?` };
  expect(await run(followUp, { MEMHUB_SHOW_RECALLS: 'false' })).toEqual({ decision: 'allow' });
  expect(events.at(-1).last_message).toBe('Shall I rotate [REDACTED]?');
});

test("the Runtime carries the last message and the package in hand, and a file brings its own repository's notes", async () => {
  const user = await connectedUser();
  const [cwd, other] = [await user.repo('shop'), await user.repo('tools')];
  const save = (text, folder) => user.json(['memorize', text], { cwd: folder });
  for (const [name, tool] of [
    ['api', 'Testcontainers'],
    ['web', 'Storybook'],
    ['jobs', 'Localstack'],
  ]) {
    write(join(cwd, 'packages', name, 'package.json'), '{}');
    await save(`Snapshot fixtures are seeded by ${tool}`, join(cwd, 'packages', name));
  }
  await save('Refund webhooks need an idempotency key', cwd);
  await save('gen/api.ts is generated', other);
  const send = async (session_id, payload, folder = cwd) =>
    (await user.hook({ session_id, ...payload }, { cwd: folder }))?.hookSpecificOutput?.additionalContext;
  const ask = (session_id, prompt, folder) => send(session_id, { hook_event_name: 'UserPromptSubmit', prompt }, folder);
  const read = (session_id, file_path) =>
    send(session_id, { hook_event_name: 'PreToolUse', tool_name: 'Read', tool_input: { file_path } });
  const firstRow = async (...args) => (await ask(...args)).split('\n')[1];

  await send('one', {
    hook_event_name: 'Stop',
    last_assistant_message: 'Shall I add an idempotency key to the refund webhooks?',
  });
  expect(await ask('another', 'yes, do it')).toBeUndefined();
  expect(await ask('one', 'yes, do it')).toContain('Refund webhooks');

  expect(await firstRow('two', 'how are snapshot fixtures seeded?', join(cwd, 'packages/api'))).toContain(
    'Testcontainers',
  );
  await read('three', join(cwd, 'packages/web/src/new.ts'));
  expect(await firstRow('three', 'how are snapshot fixtures seeded?')).toContain('Storybook');

  expect(await read('four', join(cwd, 'gen/api.ts'))).toBeUndefined();
  expect(await read('four', join(other, 'gen/api.ts'))).toContain('is generated');
  write(join(other, 'memhub.config.jsonc'), { enabled: false });
  expect(await read('five', join(other, 'gen/api.ts'))).toBeUndefined();
});
