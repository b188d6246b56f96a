import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../support/mcp-client.ts';
import { newTeam } from '../support/team.ts';
import { newUser, write } from '../support/user.ts';

test("a repository's default takes its new notes, and nothing that is the user's own", async () => {
  const { url, admin, one, two } = await newTeam();
  await admin.call('POST', '/knowledge-bases', { name: 'team', visibility: 'team', team_role: 'writer' });
  const user = newUser({ env: { MEMHUB_BASE_URL: url, MEMHUB_API_KEY: one.key } });
  const [cwd, other] = [await user.repo('shop', 'https://example.com/acme/shop.git'), await user.repo('other')];
  const run = (...args) => user.json(args, { cwd });
  const shared = async () => (await two.call('GET', '/memories?all=true')).items.map(({ text }) => text).toSorted();

  write(join(cwd, 'memhub.config.jsonc'), { kb: 'team', default_kb: 'team' });
  await run('memorize', '--uri', 'note://own', 'Before the choice.');
  expect(await run('kb', 'default', 'team')).toMatchObject({ kb: { name: 'team' } });
  const { call } = await connect(user, { cwd });
  await run('memorize', 'By the user.');
  await call('memorize', { uri: 'note://new', text: 'By an agent.' });
  await call('memorize', { uri: 'note://own', text: 'A correction.' });
  await call('handoff', { text: 'Half done.' });
  for (const flags of [
    ['--scope', 'global'],
    ['--scope', 'branch'],
    ['--pin'],
    ['--kb', 'private'],
    ['--uri', 'core://agent'],
  ])
    await run('memorize', ...flags, `With ${flags.join(' ')}.`);
  await user.json(['memorize', 'Elsewhere.'], { cwd: other });
  expect(await shared()).toEqual(['By an agent.', 'By the user.']);

  await admin.call('POST', '/knowledge-bases/team/members', { user: 'one', role: 'reader' });
  expect(await run('memorize', 'As a reader.')).toMatchObject({
    status: 'created',
    notes: [expect.stringContaining('private')],
  });
  await admin.call('POST', '/knowledge-bases/team/members', { user: 'one', role: 'writer' });

  await run('kb', 'default', 'git');
  await run('memorize', '-t', 'Filed', 'In a file.');
  expect(existsSync(join(cwd, '.memhub/memories/filed.md'))).toBe(true);
  expect(await call('memorize', { kb: 'team', text: 'Needs approval again.' })).toMatchObject({ status: 'proposed' });
  expect(await run('kb', 'default', 'private')).toMatchObject({ kb: null });
  await run('memorize', 'After the choice.');
  expect(await shared()).toEqual(['By an agent.', 'By the user.']);
});
