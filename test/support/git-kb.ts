// A user in a repository that has memory files.
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { newUser, write } from './user.ts';

export const REMOTE = 'git@example.com:acme/shop.git';
export const REFUNDS = 'Refund webhooks need an idempotency key; the provider retries for 3 days.';
export const ASKS_REFUNDS = 'add a handler for refund webhooks';

/** `flags` go with every command. */
export async function checkoutOf(user = newUser(), name = 'shop', flags = []) {
  const cwd = await user.repo(name, REMOTE);
  const folder = join(cwd, '.memhub/memories');
  const json = (args, options) => user.json([...args, ...flags], { cwd, ...options });
  const event = (fields) => json(['hook', 'run', '--event', JSON.stringify({ session_id: randomUUID(), ...fields })]);
  return {
    user,
    cwd,
    folder,
    json,
    event,
    error: async (args) => (await json(args, { code: 1 })).error,
    put: (file, content) => write(join(folder, file), content),
    read: (file) => readFileSync(join(folder, file), 'utf8'),
    names: () => (existsSync(folder) ? readdirSync(folder).sort() : []),
    listed: async (...args) => (await json(['list', ...args])).items.map(({ uri }) => uri).sort(),
    recalled: async (prompt) => (await event({ type: 'prompt', prompt })).context,
    boot: async () => (await event({ type: 'session_start' })).context,
  };
}
