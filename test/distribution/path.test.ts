import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith, PROGRAMS, testFrom } from '../support/programs.ts';
import { BUNDLE, filesIn, newUser, write } from '../support/user.ts';

const INSTALL = ['self', 'install'];

describeWith(['bash', 'dash', 'zsh', 'fish'], 'a new terminal', () => {
  test.each(['dev', `Li Wei's $HOME "李伟"`])('finds memhub, once, with the home %s', async (name) => {
    const user = newUser({ name });
    const own = { '.bash_profile': 'export OWN=kept', '.zshenv': 'export OWN=kept\n' };
    for (const [file, text] of Object.entries(own)) user.write(file, text);
    const { version } = await user.json(INSTALL);

    const posix = 'memhub --version; echo "$PATH"';
    for (const [shell, flags] of [
      ['dash', '-lc'],
      ['bash', '-lc'],
      ['bash', '-ic'],
      ['zsh', '-c'],
      ['zsh', '-lc'],
      ['fish', '-c'],
    ]) {
      const [printed, path] = (await user.exec([PROGRAMS[shell], flags, posix])).stdout.split('\n');
      expect([shell, printed, path.split('.local/bin').length - 1]).toEqual([shell, version, 1]);
    }

    await user.json(['self', 'uninstall', '--delete-data', '--yes']);
    const left = Object.entries(filesIn(user.home)).filter(([file]) => !file.includes('fish/') || /memhub/.test(file));
    expect(Object.fromEntries(left.map(([file, bytes]) => [file, String(bytes)]))).toMatchObject(own);
    expect(left.filter(([file, bytes]) => /memhub/.test(file + bytes))).toEqual([]);
  });

  test('finds memhub through a profile that was saved with CRLF, and runs what follows the block', async () => {
    const user = newUser();
    const own = '# mine\r\nexport OWN=kept # too\r\n';
    user.write('.profile', own);
    const { version } = await user.json(INSTALL);
    user.write('.profile', `${user.read('.profile')}echo later\n`);
    for (const shell of ['dash', 'bash']) {
      const result = await user.exec([PROGRAMS[shell], '-c', '. "$HOME/.profile"; memhub --version']);
      expect(result).toMatchObject({ stdout: `later\n${version}\n`, stderr: '' });
    }
    await user.json(['self', 'uninstall', '--yes']);
    expect(user.read('.profile')).toBe(`${own}echo later\n`);
  });
});

test('a MEMHUB_BIN_DIR that PATH would read as two folders is named, and kept off it', async () => {
  const user = newUser({ env: { MEMHUB_BIN_DIR: '~/a:b' } });
  expect(await user.json(INSTALL)).toMatchObject({ link: null, warnings: [expect.stringContaining('":"')] });
  expect(user.read('.profile')).toContain(`export PATH=${user.path('.memhub/bin')}:`);
});

test('with such a home, nothing goes on PATH, and the way out is named', async () => {
  const user = newUser({ name: 'a:b' });
  user.env.GITHUB_PATH = user.write('github-path', '');
  expect(await user.json(INSTALL)).toMatchObject({
    profiles: [],
    next_steps: expect.arrayContaining([expect.stringContaining('MEMHUB_BIN_DIR')]),
  });
  expect([existsSync(user.path('.profile')), user.read('github-path')]).toEqual([false, '']);
});

test('GITHUB_PATH gets the folder once, and MEMHUB_BIN_DIR names it', async () => {
  const user = newUser({ env: { MEMHUB_BIN_DIR: '~/my tools' } });
  user.env.GITHUB_PATH = user.write('github-path', '/other');
  await user.json(INSTALL);
  await user.json(INSTALL);
  expect(user.read('github-path')).toBe(`/other\n${user.path('my tools')}\n`);
  expect((await user.exec([user.path('my tools/memhub'), '--version'])).code).toBe(0);
});

test('MEMHUB_NO_MODIFY_PATH leaves the profiles alone, and says what to run', async () => {
  const user = newUser({ env: { MEMHUB_NO_MODIFY_PATH: 'TRUE' } });
  const { next_steps } = await user.json(INSTALL);
  expect(readdirSync(user.home)).toEqual(['.local', '.memhub']);
  const command = next_steps[0].split('run: ')[1];
  expect((await user.exec(['sh', '-c', `${command}; memhub --version`])).code).toBe(0);
});

test('a profile that cannot be edited is named, and the install stands', async () => {
  const user = newUser();
  mkdirSync(user.path('.profile'));
  expect((await user.json(INSTALL)).warnings).toEqual([expect.stringContaining('~/.profile')]);
  expect((await user.exec([user.launcher, '--version'])).code).toBe(0);
});

test('another memhub is never overwritten, and is named when it comes first', async () => {
  const user = newUser();
  const other = user.write('.local/bin/memhub', '#!/bin/sh\n', 0o755);
  user.env.PATH = `${user.path('.local/bin')}:${user.env.PATH}`;
  expect(await user.json(INSTALL)).toMatchObject({ link: null, shadowed_by: other });
  const { checks } = await user.json(['doctor']);
  expect(checks.find(({ name }) => name === 'command').message).toContain('runs another copy, ~/.local/bin/memhub');
  expect(await user.json(['self', 'uninstall'])).toMatchObject({ purged: true, other_copy: other });
  expect(user.read(other)).toBe('#!/bin/sh\n');
});

test('a file with another checksum is refused, and one in capitals is accepted', async () => {
  const user = newUser();
  expect((await user.error([...INSTALL, '--sha256', '0'.repeat(64)])).message).toContain('is not the released file');
  expect(existsSync(user.launcher)).toBe(false);
  const [sum] = (await user.exec(['sha256sum', BUNDLE])).stdout.split(' ');
  expect(await user.json([...INSTALL, '--sha256', sum.toUpperCase()])).toMatchObject({ status: 'installed' });
});

testFrom('ci', 'installs that run at once all succeed', async () => {
  const user = newUser({ spawn: true });
  write(join(user.home, '.profile'), 'export OWN=kept\n');
  const results = await Promise.all(Array.from({ length: 4 }, () => user.json(INSTALL)));
  expect(results.map(({ status }) => status).toSorted()).toEqual(['installed', 'unchanged', 'unchanged', 'unchanged']);
  expect(user.read('.profile').match(/OWN=kept|memhub:begin/g)).toEqual(['OWN=kept', 'memhub:begin']);
});
