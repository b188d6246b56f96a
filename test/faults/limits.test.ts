// Each process has a small heap here, so reading a request whole before refusing it would end that process.
import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import WebSocket from 'ws';
import { testFrom } from '../support/programs.ts';
import { ownerKey, serve } from '../support/serving.ts';
import { rawRequest } from '../support/team.ts';
import { BUNDLE, connectedUser, newUser, write } from '../support/user.ts';

const MB = 2 ** 20;
const CAPPED = { program: BUNDLE, runtime: [process.execPath, '--max-old-space-size=192'] };
const many = (item, count) => Array(count).fill(item).join();
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

// prettier-ignore
const REQUESTS = [
  ['/memories', `{"text": "${'a'.repeat(5 * MB + 1)}"}`, 413, 'limit of 5 MB'],
  ['/memories', `{"text": "${'a'.repeat(10 * MB)}"}`, 413, 'limit of 10 MB'],
  ['/memories', `{"text": ${nested(5e6)}}`, 413, 'nested over 64'],
  ['/memories', `{"text": "a", "tags": [${many('{}', 3e6)}]}`, 413, 'over 300,000 values'],
  ['/memories', `{"text": "a", "tags": [${many('""', 299_000)}]}`, 400, 'tags'],
  ['/memories', `{"text": "a", "title": "${'a'.repeat(1001)}"}`, 400, 'title'],
  ['/import', `{"rows": [${many('{"text": "a"}', 501)}]}`, 400, 'rows'],
  ['/import', `{"rows": [{"text": "a", "history": [${many('{}', 149_000)}]}]}`, 400, 'history'],
  ['/tasks', `{"agent": "a", "cwd": "/", "prompt": "${'a'.repeat(200_001)}"}`, 400, 'prompt'],
  ['/query', `{"question": "${'a'.repeat(8001)}"}`, 400, 'question'],
  ['/search', '{"query": "a", "limit": 1001}', 400, 'limit'],
  ['/auth/session', `{"name": "a", "password": "${'a'.repeat(17_000)}"}`, 413, 'limit of 16 KB'],
];

testFrom(
  'ci',
  'requests past each limit of size, nesting and rate are refused by name, and the hub goes on',
  async () => {
    const user = newUser(CAPPED);
    const { url, call, child } = await serve(user);
    const key = ownerKey(user);
    const headers = { authorization: `Bearer ${key}`, connection: 'keep-alive' };
    const post = (path, body, more) =>
      rawRequest(`${url}/api${path}`, { method: 'POST', headers: { ...headers, ...more }, body });

    for (const [path, body, status, cause] of REQUESTS)
      expect(await post(path, body), cause).toMatchObject({ status, text: expect.stringContaining(cause) });
    expect((await post('/memories', ' '.repeat(10 * MB + 1), { 'transfer-encoding': 'chunked' })).status).toBe(413);

    const guesses = await Promise.all(
      Array.from({ length: 200 }, (_, n) => post('/auth/session', `{"name": "user${n % 20}", "password": "guess"}`)),
    );
    expect(guesses.filter(({ status }) => status === 429)).toHaveLength(150);

    const socket = new WebSocket(`${url.replace('http', 'ws')}/api/runtime/gateway`, { headers });
    await once(socket, 'open');
    for (const frame of [nested(5e6), `[${many('{}', 3e6)}]`, ' '.repeat(10 * MB + 1)]) socket.send(frame);
    await once(
      socket.on('error', () => {}),
      'close',
    );

    // Just inside the limits, with brackets that are only text.
    const text = `"${'['.repeat(100)} ${'word '.repeat(MB - 100)}`;
    expect((await call(key, 'POST', '/memories', { text })).status).toBe('created');
    expect(
      (await call(key, 'POST', '/agent-hooks/dispatch', { type: 'prompt', prompt: 'a '.repeat(4 * MB) })).decision,
    ).toBe('allow');
    expect([child.exitCode, (await call(key, 'GET', '/overview')).memories]).toEqual([null, 1]);
  },
);

testFrom(
  'ci',
  'a hook is silent on a payload past its limits, and the commands refuse a file past theirs unread',
  async () => {
    const user = await connectedUser();
    const capped = [...CAPPED.runtime, BUNDLE];
    for (const prompt of [nested(1e7), `[${many('{}', 1e7)}]`, `"${'a'.repeat(64 * MB)}"`]) {
      const input = `{"hook_event_name": "UserPromptSubmit", "prompt": ${prompt}}`;
      expect(await user.exec([...capped, 'hook', 'handle', 'claude'], { input })).toEqual({
        code: 0,
        stdout: '',
        stderr: '',
      });
    }
    const huge = write(join(user.tmp, 'huge.txt'), '');
    truncateSync(huge, 501 * MB);
    user.command = capped;
    expect((await user.error(['import', huge])).code).toBe('too_large');
    expect(JSON.stringify(await user.json(['ingest', '--file', huge], { code: 1 }))).toContain('5 MB');
    expect((await user.error(['memorize'], { input: 'a'.repeat(6 * MB) })).code).toBe('too_large');
    expect((await user.error(['import', '-'], { input: `{"text": ${nested(5e6)}}` })).message).toContain(
      'nested over 64',
    );
  },
);
