import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  MODEL_REVISION,
  modelFolder,
  modelPath,
  PREPARED,
  PUBLISHED_FILES,
  TOKENIZER,
} from '../../src/system/model-files.ts';
import { damage, emptyModels, installedModels, linkModel, publishModel, withModel } from '../support/local-model.ts';
import { describeWith, testFrom } from '../support/programs.ts';
import { answer, hang, mockServer } from '../support/servers.ts';
import { eventually, newUser, write } from '../support/user.ts';

const SETUP = ['setup', '--yes', '--agent', 'none', '--no-startup'];

/** A user with the default settings, whose Hugging Face is `mirror`. */
async function userWithMirror(handle, env) {
  const mirror = await mockServer(handle);
  return { mirror, user: newUser({ env: { MEMHUB_LOCAL_MODEL: undefined, HF_ENDPOINT: `${mirror.url}/`, ...env } }) };
}

const statusOf = (user, options) => user.json(['model', 'status'], options);

async function doctorOn(user, options) {
  const { ok, checks } = await user.json(['doctor'], options);
  return { ok, ...checks.find(({ name }) => name === 'local model') };
}

describe('without the model', () => {
  test('status and doctor say that it is missing, off or damaged, and doctor passes', async () => {
    const { user, mirror } = await userWithMirror(hang);
    const models = user.path('.memhub/models');
    expect(await statusOf(user)).toMatchObject({ installed: false, state: 'missing', models_dir: models });
    expect(await doctorOn(user)).toMatchObject({
      ok: true,
      status: 'warn',
      message: expect.stringMatching(/^missing/),
    });
    const off = { env: { MEMHUB_LOCAL_MODEL: 'OFF' } };
    expect(await doctorOn(user, off)).toMatchObject({
      ok: true,
      status: 'skip',
      message: expect.stringMatching(/^off/),
    });
    expect((await user.error(['model', 'install'], off)).message).toContain('local_model is off');
    write(modelPath(models, TOKENIZER), '{}');
    expect((await doctorOn(user)).message).toMatch(/^damaged: tokenizer.json has 2 bytes/);
    expect(await user.json(['model', 'remove'])).toMatchObject({ removed: true });
    expect(await user.json(['model', 'remove'])).toMatchObject({ removed: false });
    expect(mirror.requests).toEqual([]);
  });

  test('--from names each file that is missing or wrong, and leaves nothing behind', async () => {
    const user = newUser();
    write(join(user.cwd, 'copy/tokenizer.json'), Buffer.alloc(TOKENIZER.bytes));
    const { message } = await user.error(['model', 'install', '--from', 'copy']);
    expect(message).toContain('tokenizer.json has the wrong SHA-256; model.safetensors is missing');
    expect((await user.error(['model', 'install', '--from', 'nowhere'])).code).toBe('not_found');
    expect(existsSync(user.path('.memhub/models'))).toBe(false);
  });

  test('a relative models_dir names one folder, wherever a command or the hub runs', async () => {
    const user = newUser();
    user.write('.memhub/config.jsonc', { models_dir: '../beside' });
    expect((await statusOf(user)).models_dir).toBe(user.path('beside'));
    expect((await user.json(['config', 'set', 'models_dir', 'here'])).value).toBe(join(user.cwd, 'here'));
    if (process.platform !== 'linux') return;
    const { pid } = await user.json(['hub', 'start'], { spawn: true, env: withModel('shared') });
    expect(readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0')).toEqual(
      expect.arrayContaining(['MEMHUB_LOCAL_MODEL=on', `MEMHUB_MODELS_DIR=${join(user.cwd, 'shared')}`]),
    );
  });

  test('an upgrade says once how to get it', async () => {
    const { user, mirror } = await userWithMirror(hang);
    const steps = async (env) => (await user.json(['self', 'refresh'], { env })).next_steps;
    expect(await steps({ MEMHUB_LOCAL_MODEL: 'off' })).toEqual([]);
    expect(await steps()).toEqual([expect.stringContaining('(223 MB): memhub model install')]);
    expect([await steps(), mirror.requests]).toEqual([[], []]);
  });

  test('a purge removes it, unless the user chose its folder', async () => {
    const [user, chosen] = [newUser(), emptyModels()];
    for (const models of [user.path('.memhub/models'), chosen]) write(modelPath(models, TOKENIZER), '{}');
    await user.json(['config', 'set', 'models_dir', chosen]);
    expect(await user.json(['uninstall', '--purge'])).toMatchObject({ model_kept: modelFolder(chosen) });
    expect([existsSync(user.path('.memhub')), existsSync(modelPath(chosen, TOKENIZER))]).toEqual([false, true]);
  });

  testFrom(
    'ci',
    'no download starts with --skip-model, under CI, when off, from a hook, or for a remote hub',
    async () => {
      const { user, mirror } = await userWithMirror(hang);
      const planOf = async (flags, env) => (await user.run([...SETUP, ...flags], { env })).stderr;
      expect(await planOf(['--skip-model'])).toContain('as --skip-model says');
      await user.json(['install', '--agent', 'claude']);
      await user.prompt('which port is the staging database on?');
      expect(await planOf([], { CI: 'true' })).toContain('since CI is set');
      expect(await planOf([], { MEMHUB_LOCAL_MODEL: 'off' })).toContain('since local_model is off');
      expect(await planOf((await newUser().api()).flags)).toContain("on the hub's machine");
      expect([mirror.requests, existsSync(user.path('.memhub/models'))]).toEqual([[], false]);
    },
  );

  testFrom('ci', 'setup does not wait for its download, and a purge ends that', async () => {
    const { user, mirror } = await userWithMirror(hang);
    const { stderr, stdout } = await user.run(SETUP);
    expect(stderr).toMatch(/download ibm-granite\S+ \(223 MB\) from 127.0.0.1/);
    expect(stdout).toContain('downloading, at 0 of 223 MB');
    await eventually(() => expect(mirror.requests).toHaveLength(1));
    expect(await doctorOn(user)).toMatchObject({ ok: true, status: 'skip' });
    await user.json(['uninstall', '--purge', '--delete-data', '--yes']);
    await eventually(() => expect(user.processes()).toEqual([]));
    expect(existsSync(user.path('.memhub'))).toBe(false);
  });

  testFrom('ci', 'a download in the background takes the proxy, and status says why it failed', async () => {
    const proxy = await mockServer(answer(403, ''));
    const env = { MEMHUB_LOCAL_MODEL: 'on', HF_ENDPOINT: 'http://mirror.invalid', HTTP_PROXY: proxy.url };
    const user = newUser({ env });
    await user.json(SETUP);
    await eventually(async () =>
      expect((await statusOf(user)).problem).toContain('HTTP 403 (through the proxy in HTTP_PROXY)'),
    );
    expect(proxy.requests[0].url).toMatch(/^http:\/\/mirror.invalid\/ibm-granite\//);
  });
});

describeWith(['the local model'], 'installing the model', { from: 'ci' }, () => {
  test('goes on from a download that was killed, and two installs at once fetch the rest once', async () => {
    const stall = (_, response) =>
      response.write(readFileSync(modelPath(installedModels(), TOKENIZER)).subarray(0, 4096));
    const { user, mirror } = await userWithMirror(stall);
    const killed = user.begin(['model', 'install'], { spawn: true });
    await eventually(async () =>
      expect(await statusOf(user)).toMatchObject({ state: 'downloading', downloaded_bytes: 4096 }),
    );
    killed.kill('SIGKILL');
    await killed.done;
    expect(await statusOf(user)).toMatchObject({ state: 'missing', downloaded_bytes: 4096 });

    mirror.handle = publishModel;
    await user.json(SETUP);
    expect(await user.json(['model', 'install'], { spawn: true })).toMatchObject({ installed: true });
    expect(await user.json(['model', 'install'])).toMatchObject({ installed: true, changed: false });
    expect(mirror.requests.map(({ headers }) => headers.range)).toEqual([undefined, 'bytes=4096-', undefined]);
    await eventually(() => expect(readdirSync(user.path('.memhub/models'))).toEqual([basename(modelFolder(''))]));
    expect(statSync(user.path('.memhub')).mode & 0o777).toBe(0o700);
  });

  test('--from takes over from a download, and copies out of a Hugging Face cache for all to read', async () => {
    const models = emptyModels();
    const { user, mirror } = await userWithMirror(hang, withModel(models));
    const snapshot = user.path(`cache/snapshots/${MODEL_REVISION}`);
    mkdirSync(snapshot, { recursive: true });
    for (const file of PUBLISHED_FILES) symlinkSync(modelPath(installedModels(), file), join(snapshot, file.name));
    const stalled = user.error(['model', 'install']);
    await eventually(() => expect(mirror.requests).toHaveLength(1));
    user.prefix = ['sh', '-c', 'umask 077 && exec "$@"', 'sh'];
    expect(await user.json(['model', 'install', '--from', '~/cache'])).toMatchObject({ installed: true });
    expect((await stalled).code).toBe('cancelled');
    const modes = [modelFolder(models), modelPath(models, TOKENIZER)].map((path) => statSync(path).mode & 0o777);
    expect(modes).toEqual([0o755, 0o644]);
  });

  test('repairs only what is damaged', async () => {
    const models = linkModel();
    const { user, mirror } = await userWithMirror(publishModel, withModel(models));
    for (const file of [TOKENIZER, PREPARED]) damage(models, file, (bytes) => bytes.fill(7, 100, 104));
    expect(await statusOf(user)).toMatchObject({ installed: false, state: 'damaged' });
    expect(await user.json(['model', 'install'])).toMatchObject({ installed: true, changed: true });
    expect(mirror.requests.map(({ url }) => basename(url))).toEqual([TOKENIZER.name]);
  });
});
