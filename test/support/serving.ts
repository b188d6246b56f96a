// Hubs in the foreground.
import { expect, onTestFinished } from 'vitest';
import { createDatabase } from './postgres.ts';
import { eventually } from './user.ts';

/** An empty database for the length of the current test. */
export function newDatabase() {
  const { url, drop } = createDatabase();
  onTestFinished(drop);
  return url;
}

/** `memhub serve`. Returns what it printed, its process, and ways to call and stop it. */
export async function serve(user, flags = [], options = {}) {
  const child = user.begin(['serve', '--port', '0', '--json', ...flags], options);
  await eventually(() => expect(child.output.stdout).toContain('\n'), 60_000);
  const status = JSON.parse(child.output.stdout);
  expect(status).toMatchObject({ running: true });
  const send = (key, method, path, body, headers) =>
    fetch(`${status.url}/api${path}`, {
      method,
      headers: { authorization: `Bearer ${key}`, ...headers },
      body: body && JSON.stringify(body),
    });
  const call = (...request) => valueOf(send(...request));
  const logged = () =>
    child.output.stderr
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { ...status, child, send, call, logged, stop: () => (child.kill(), child.done) };
}

/** The key that a hub announces in its store's folder. */
export const ownerKey = (user) => user.readJson(`${user.store}/hub.json`).key;

/** The JSON of a reply, which must be a success. */
export async function valueOf(replying) {
  const reply = await replying;
  const value = await reply.json();
  expect(reply.status, JSON.stringify(value)).toBe(200);
  return value;
}
