import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { newUser, ROOT } from '../support/user.ts';

const FOR_THE_REGISTRY = /^(npm_config_registry|https?_proxy|no_proxy|node_extra_ca_certs)$/i;

test(
  '`npm start` on a fresh copy, with no terminal, installs memhub and touches no agent',
  { timeout: 600_000 },
  async () => {
    const user = newUser({ env: { SHELL: '/bin/bash' } });
    for (const name of ['package.json', 'package-lock.json', 'LICENSE', 'dist-scripts', 'src'])
      cpSync(join(ROOT, name), join(user.cwd, name), { recursive: true });
    user.write('.claude/settings.json', '{}');
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => FOR_THE_REGISTRY.test(name)));
    env.npm_config_registry = execFileSync('npm', ['config', 'get', 'registry'], { encoding: 'utf8' }).trim();

    const { code, stdout, stderr } = await user.exec([which.sync('npm'), 'start'], { env });
    expect(code, stdout + stderr).toBe(0);
    expect(stdout).toContain('Connect your agents');
    expect(user.read('.claude/settings.json')).toBe('{}');
    expect(existsSync(join(user.cwd, 'dist/THIRD-PARTY-NOTICES.txt'))).toBe(true);

    const script =
      '. ~/.profile; memhub memorize "staging DB is on port 6543" && memhub recall "which port is staging DB on?"';
    expect((await user.exec(['sh', '-c', script], { cwd: user.home })).stdout).toContain('1 memory injected');
  },
);
