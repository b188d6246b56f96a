import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { killProcess } from '../support/kills.ts';
import { describeWith, PROGRAMS } from '../support/programs.ts';
import { eventually, filesIn, newUser, usersFiles, write } from '../support/user.ts';

const HOME_NAME = `Li Wei 李伟 100% <&> $HOME's`;
const NODE_KEY = 'my "box" %h $USER \\n';
const SECRETS = { MEMHUB_MODEL_KEY: 'model-secret', HTTPS_PROXY: 'http://me:proxy-secret@proxy.test:3128' };
const UNIT = '.config/systemd/user/memhub.service';
const PLIST = 'Library/LaunchAgents/local.memhub.runtime.plist';

/** The real systemctl, which can enable a unit with no manager, but for the calls that need one. */
function withSystemd(user) {
  const script = `#!/bin/sh
case $2 in show-environment | daemon-reload) exit 0 ;; esac
SYSTEMD_OFFLINE=1 exec ${PROGRAMS.systemctl} "$@"\n`;
  write(join(user.bin, 'systemctl'), script, 0o755);
  return user;
}

/** Ends the Runtime as a logout does, and starts what the service says. */
async function logInAgain(user, argv, env) {
  process.kill((await user.json(['runtime', 'status'])).pid, 'SIGTERM');
  await eventually(async () => expect((await user.json(['runtime', 'status'])).running).toBe(false));
  const variables = Object.entries({ HOME: user.home, ...env }).map((pair) => pair.join('='));
  const service = user.start(['env', '-i', ...variables, ...argv]);
  const online = { pid: service.pid, node_key: NODE_KEY, gateway: { connected: true } };
  await eventually(async () => expect(await user.json(['runtime', 'status'])).toMatchObject(online));
  // Any other code would have the service manager start it again.
  await user.json(['runtime', 'stop']);
  expect((await service.done).code).toBe(0);
}

describeWith(['systemd-analyze', 'systemctl'], 'on Linux', { from: 'ci' }, () => {
  test('systemd accepts the unit, and reads from it the settings as they were given, and no key', async () => {
    const env = { ...SECRETS, MEMHUB_HOOK_TIMEOUT_MS: '1500', CODEX_HOME: '/a "b" %u $c' };
    const user = withSystemd(newUser({ name: HOME_NAME, env }));
    const { startup } = await user.json(['runtime', 'start', '--node-key', NODE_KEY, '--skip-connectors']);
    expect(startup).toMatchObject({ enabled: true, note: expect.stringContaining('HTTPS_PROXY, MEMHUB_MODEL_KEY') });
    expect(existsSync(user.path('.config/systemd/user/default.target.wants/memhub.service'))).toBe(true);
    for (const [name, bytes] of Object.entries(filesIn(user.home)))
      expect(bytes.toString(), name).not.toMatch(/model-secret|proxy-secret/);

    const verify = (level) =>
      user.exec([PROGRAMS['systemd-analyze'], '--user', 'verify', user.path(UNIT)], {
        env: { XDG_RUNTIME_DIR: user.tmp, SYSTEMD_LOG_LEVEL: level },
      });
    expect(await verify('warning')).toEqual({ code: 0, stdout: '', stderr: '' });
    // At this level it prints the unit as it understood it.
    const { stdout } = await verify('debug');
    const variables = Object.fromEntries(
      [...stdout.matchAll(/Environment: (\w+)=(.*)/g)].map((match) => match.slice(1)),
    );
    expect(variables).toMatchObject({
      MEMHUB_HOME: user.path('.memhub'),
      MEMHUB_HOOK_TIMEOUT_MS: '1500',
      CODEX_HOME: env.CODEX_HOME,
    });
    const words = await user.exec(['sh', '-c', `printf '%s\\n' ${/Command Line: (.*)/.exec(stdout)[1]}`]);
    // Only when it starts the command does systemd turn $$ into $.
    const argv = words.stdout.trimEnd().replaceAll('$$', '$').split('\n');
    expect(argv.slice(-5)).toEqual([user.launcher, 'runtime', 'serve', `--node-key=${NODE_KEY}`, '--skip-connectors']);
    await logInAgain(user, argv, variables);
  });

  test('--no-startup and uninstall remove it, and a restart keeps the choice', async () => {
    const user = withSystemd(newUser());
    const isEnabled = async (...args) => (await user.json(args)).startup.enabled;
    const setup = ['setup', '--yes', '--agent', 'claude'];
    expect((await user.run(setup)).stderr).toContain(`~/${UNIT}`);
    expect(await isEnabled('runtime', 'restart')).toBe(true);
    expect(await isEnabled('runtime', 'start', '--no-startup')).toBe(false);
    expect([await isEnabled('runtime', 'restart'), existsSync(user.path(UNIT))]).toEqual([false, false]);
    expect([await isEnabled(...setup), await isEnabled(...setup, '--no-startup')]).toEqual([true, false]);

    await user.json(['runtime', 'start']);
    await user.json(['uninstall', '--agent', 'claude']);
    await user.json(['uninstall', '--dry-run']);
    expect(await isEnabled('runtime', 'status')).toBe(true);
    expect((await user.json(['uninstall'])).startup_removed).toBe(user.path(UNIT));
    await user.json(['runtime', 'start']);
    await user.json(['uninstall', '--purge']);
    expect([usersFiles(user), existsSync(user.path('.config'))]).toEqual([{}, false]);
  });
});

test('with no service manager, the Runtime says so and runs', async () => {
  const user = newUser();
  write(join(user.bin, 'systemctl'), '#!/bin/sh\nexit 1\n', 0o755);
  expect(await user.run(['runtime', 'start'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/is running.*\nIt will not start at login: no systemd/),
  });
  expect(usersFiles(user)).toEqual({});
});

describeWith(['python3'], 'as on macOS', { from: 'ci' }, () => {
  test("Python's plist parser reads the LaunchAgent, whose command brings the Runtime online", async () => {
    const user = newUser({ name: HOME_NAME, env: SECRETS });
    const asMac = write(join(user.tmp, 'mac.cjs'), "Object.defineProperty(process, 'platform', { value: 'darwin' })");
    user.command.splice(1, 0, '--require', asMac);
    await user.json(['runtime', 'start', '--node-key', NODE_KEY]);

    const parse = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
    const parsed = await user.exec([PROGRAMS.python3, '-c', parse], { input: user.read(PLIST) });
    const agent = JSON.parse(parsed.stdout);
    expect(agent).toMatchObject({
      Label: 'local.memhub.runtime',
      RunAtLoad: true,
      KeepAlive: { SuccessfulExit: false },
    });
    expect(parsed.stdout).not.toContain('-secret');
    await logInAgain(user, agent.ProgramArguments, agent.EnvironmentVariables);
    await user.json(['uninstall']);
    expect(usersFiles(user)).toEqual({});
  });
});

test("a stale pidfile that names a stranger's process gets it no signal", async () => {
  const user = newUser();
  const log = join(user.tmp, 'signals');
  const script = `for s in HUP INT TERM USR1 USR2; do trap "echo $s >> ${log}" $s; done; echo ready > ${log}; read -r _`;
  const stranger = user.start(['sh', '-c', script], { input: null });
  for (const command of [
    ['runtime', 'stop'],
    ['runtime', 'restart'],
    ['uninstall', '--purge'],
  ]) {
    const { pid } = await user.json(['runtime', 'start']);
    const state = user.readJson('.memhub/run/runtime.json');
    await killProcess(pid);
    user.write('.memhub/runtime.pid', `${stranger.pid}\n`);
    user.write('.memhub/run/runtime.json', { ...state, pid: stranger.pid });
    expect((await user.json(['runtime', 'status'])).running).toBe(false);
    await user.json(command);
  }
  expect([stranger.exitCode, stranger.signalCode, readFileSync(log, 'utf8')]).toEqual([null, null, 'ready\n']);
});
