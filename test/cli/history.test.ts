import { expect, test } from 'vitest';
import { connect } from '../support/mcp-client.ts';
import { SESSIONS } from '../support/past-sessions.ts';
import { newUser } from '../support/user.ts';

async function withHistory() {
  const user = newUser();
  user.cwd = await user.repo('shop', 'https://example.com/acme/shop.git');
  const store = async () => (await (await user.api()).call('POST', '/history', { sessions: SESSIONS })).items;
  await store();
  return { user, store };
}

test('history takes any words as its query, and shows and resumes a session, in the terminal and through MCP', async () => {
  const { user } = await withHistory();
  const ids = async (...args) => (await user.json(['history', ...args])).results.map((hit) => hit.session_id);
  expect(await ids('duplicate', 'refunds')).toEqual(['refunds-1']);
  expect(await ids('--limit', '1', '--', 'show', 'thumbnails')).toEqual(['images-1']);
  expect(await ids('--agent', 'Claudecode', '--file', 'refund_hook.ts')).toEqual(['refunds-1']);
  expect((await user.run(['history', 'yesterday'])).stdout).toMatch(
    /^On \d{4}-.*Thumbnails.*codex.*claude --resume images-1/s,
  );
  expect((await user.run(['history', 'show', 'images'])).stdout).toMatch(
    /Asked.*Fixed.*locked.*Concluded.*Edited src/s,
  );

  const mcp = await connect(user);
  expect((await mcp.call('history', { query: 'duplicate refunds' })).results[0].session_id).toBe('refunds-1');
  expect((await mcp.call('history', { session_id: 'session://refunds-1' })).entries).toHaveLength(3);
});

test('a forgotten session is erased from the store and its backups, and no restore brings it back', async () => {
  const { user, store } = await withHistory();
  const { path } = await user.json(['store', 'backup', '--to', user.path('elsewhere.db')]);
  await user.json(['store', 'backup']);
  await user.json(['history', 'forget', 'refunds-1'], { code: 2 });
  await user.json(['history', 'forget', 'refunds', '--yes']);
  const holders = () =>
    Object.entries(user.stored()).flatMap(([name, bytes]) =>
      /idempot|refund_hook/.test(bytes.toString()) ? name : [],
    );
  expect(holders()).toEqual([]);

  await user.json(['store', 'restore', path, '--yes']);
  expect((await store()).map(({ status }) => status)).toEqual(['forgotten', ...Array(4).fill('unchanged')]);
  expect(holders()).toEqual([]);
});
