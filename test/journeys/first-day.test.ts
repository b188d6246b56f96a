// A new user's first day, through the built file and with no outside program.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../support/mcp-client.ts';
import { testFrom } from '../support/programs.ts';
import { dataIn } from '../support/user-configs.ts';
import { newUser, usersFiles, write } from '../support/user.ts';

const REFUNDS = 'Refund webhooks need an idempotency key; the provider retries for 3 days.';
const CACHE = '商品缓存要在事务提交之后再删除，否则会读到旧数据。';

test("what Codex's MCP server saves, Claude Code's hook recalls, and the reverse; uninstall leaves no trace", async () => {
  const user = newUser({ spawn: true });
  await user.repo('.', 'git@example.com:acme/shop.git');
  await user.json(['self', 'install', '--program-only']);
  const before = usersFiles(user);
  await user.json(['setup', '--yes', '--agent', 'codex,claude']);
  const start = ({ command, args }) => connect(user, { argv: [command, ...args] });

  const codex = await start(dataIn('toml', user.read('.codex/config.toml')).mcp_servers.memhub);
  expect(await codex.call('memorize', { text: REFUNDS })).toMatchObject({ status: 'created', scope: 'repo' });
  expect(await user.recalled('add a handler for refund webhooks', { host: 'claude' })).toContain(REFUNDS);

  const claude = await start(user.readJson('.claude.json').mcpServers.memhub);
  await claude.call('memorize', { text: CACHE });
  expect(await user.recalled('商品改名以后缓存里还是旧数据', { host: 'codex' })).toContain(CACHE);
  expect(await user.prompt('thanks')).toBeUndefined();

  await user.json(['uninstall', '--yes']);
  expect(usersFiles(user)).toEqual(before);
});

testFrom('ci', 'documents are ingested, answer a question, and move to another machine in an export', async () => {
  const [user, other] = [newUser({ spawn: true }), newUser({ spawn: true })];
  write(join(user.cwd, 'docs/cache.md'), '# Cache\n\nThe checkout service keeps carts in Redis for 2 hours.');
  write(join(user.cwd, 'docs/deploy.html'), '<h1>Deploy</h1><p>The zeppelin ships each release on Tuesday.</p>');
  expect(await user.json(['ingest', '--dir', 'docs', '--scope', 'global'])).toMatchObject({ created: 2 });
  expect((await user.json(['query', 'how long are carts kept in Redis?'])).answer).toContain('2 hours');

  const { stdout: input } = await user.run(['export']);
  expect(await other.json(['import', '-'], { input })).toMatchObject({ created: 2 });
  expect(await other.uris('zeppelin')).toHaveLength(1);
  const { url } = await other.json(['hub', 'status']);
  expect(await (await fetch(`${url}/console`)).text()).toContain('<script');
});
