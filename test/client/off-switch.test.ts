import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mockServer } from '../support/servers.ts';
import { newUser, write } from '../support/user.ts';

const settingsIn = (folder, enabled) => write(join(folder, 'memhub.config.jsonc'), { enabled });

/** Each returns where the prompt is typed, and the file that must win. */
const CASES = {
  async "the user's setting, against a clone's"(user) {
    const cwd = await user.repo('clone');
    settingsIn(cwd, true);
    return { cwd, source: user.write('.memhub/config.jsonc', { enabled: false }) };
  },
  async "a repository's, against the environment"(user) {
    const cwd = await user.repo('clone');
    return { cwd, env: { MEMHUB_ENABLED: 'true' }, source: settingsIn(cwd, false) };
  },
  async 'a folder with no git, from its subfolder'(user) {
    const cwd = join(user.cwd, 'a/b');
    mkdirSync(cwd, { recursive: true });
    return { cwd, source: settingsIn(user.cwd, 'False') };
  },
  async 'a folder of repositories, against one of them'(user) {
    const cwd = await user.repo('clone');
    settingsIn(cwd, true);
    return { cwd, source: settingsIn(user.cwd, false) };
  },
};

test.each(Object.keys(CASES))('"enabled": false wins, and no prompt is sent: %s', async (name) => {
  const user = newUser();
  const hub = await mockServer((_, response) => response.end());
  const send = (options) =>
    user.json(['hook', 'run', '--event', '{"type":"prompt","prompt":"hello"}', '--base-url', hub.url], options);
  const { source, ...options } = await CASES[name](user);

  await send(options);

  expect(hub.requests).toEqual([]);
  expect(await user.json(['config', 'get', 'enabled'], options)).toMatchObject({ value: false, source });
});
