// These fetch the build's dependencies from the developer's registry.
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectMainJob } from '../support/installing.ts';
import { describeWith, PROGRAMS, testFrom } from '../support/programs.ts';
import { registryEnv, SOURCES } from '../support/sources.ts';
import { newUser, ROOT } from '../support/user.ts';

const SLOW = { timeout: 600_000 };

function userWithSources() {
  const user = newUser({ env: { SHELL: '/bin/bash' } });
  for (const name of SOURCES) cpSync(join(ROOT, name), join(user.cwd, name), { recursive: true });
  return user;
}

describeWith(['npm'], 'from the source', { from: 'slow' }, () => {
  test('`npm start` on a fresh copy, with no terminal, installs memhub and touches no agent', SLOW, async () => {
    const user = userWithSources();
    user.write('.claude/settings.json', '{}');

    const { code, stdout, stderr } = await user.exec([PROGRAMS.npm, 'start'], { env: registryEnv() });
    expect(code, stdout + stderr).toBe(0);
    expect(stdout).toContain('Connect your agents');
    expect(user.read('.claude/settings.json')).toBe('{}');
    expect(existsSync(join(user.cwd, 'dist/THIRD-PARTY-NOTICES.txt'))).toBe(true);

    const script =
      '. ~/.profile; memhub memorize "staging DB is on port 6543" && memhub recall "which port is staging DB on?"';
    expect((await user.exec(['sh', '-c', script], { cwd: user.home })).stdout).toContain('1 memory would be injected');
  });

  testFrom('slow', '`npm install -g git+file://…` gives a working command', SLOW, async () => {
    const user = userWithSources();
    const repository = await user.repo('.');
    await user.git(repository, 'add', '.');
    await user.git(repository, 'commit', '-qm', 'sources');
    user.cwd = user.home;

    const env = { ...registryEnv(), npm_config_prefix: user.path('npm') };
    const { code, stderr } = await user.exec([PROGRAMS.npm, 'install', '-g', `git+file://${repository}`], { env });
    expect(code, stderr).toBe(0);
    user.command = [user.path('npm/bin/memhub')];
    await expectMainJob(user);
  });
});
