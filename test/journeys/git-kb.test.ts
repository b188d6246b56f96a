// Two people with no server share memories through a repository, with the built file.
import { join } from 'node:path';
import { expect } from 'vitest';
import { ASKS_REFUNDS, REFUNDS } from '../support/git-kb.ts';
import { testFrom } from '../support/programs.ts';
import { connectedUser, newUser } from '../support/user.ts';

testFrom('ci', 'a clone recalls what a teammate committed, and follows pulls and branches', async () => {
  const [mei, sam] = [newUser({ spawn: true }), await connectedUser({ spawn: true })];
  const origin = await mei.repo('shop');
  const commit = async (...args) => {
    const reply = await mei.json(args, { cwd: origin });
    await mei.git(origin, 'add', '.');
    await mei.git(origin, 'commit', '-qm', args[0]);
    return reply;
  };
  const { uri } = await commit('memorize', '--kb', 'git', REFUNDS);

  const [cwd, second] = [join(sam.cwd, 'shop'), join(sam.cwd, 'second')];
  await sam.git(sam.cwd, 'clone', '-q', origin, cwd);
  expect(await sam.recalled(ASKS_REFUNDS, { cwd })).toContain(`[from the repository] ${REFUNDS}`);

  await commit('edit', uri, REFUNDS.replace('3 days', '5 days'));
  await sam.git(cwd, 'pull', '-q');
  await sam.git(cwd, 'worktree', 'add', '-q', '-b', 'old', second, 'HEAD~');
  expect(await sam.recalled(ASKS_REFUNDS, { cwd })).toContain('5 days');
  expect(await sam.recalled(ASKS_REFUNDS, { cwd: second })).toContain('3 days');

  await sam.json(['runtime', 'stop']);
  await commit('forget', uri);
  await sam.git(cwd, 'pull', '-q');
  expect(await sam.recalled(ASKS_REFUNDS, { cwd })).toBeUndefined();
  await sam.git(cwd, 'checkout', '-q', 'HEAD~');
  expect(await sam.recalled(ASKS_REFUNDS, { cwd })).toContain('5 days');
  expect(await sam.git(cwd, 'status', '--porcelain')).toBe('');
});
