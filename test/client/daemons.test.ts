import { expect, test, vi } from 'vitest';
import { launchDaemon } from '../../src/client/daemons.ts';
import { Daemon } from '../../src/system/daemon.ts';
import { newUser } from '../support/user.ts';

test('hooks that come while a daemon is starting launch no other, unless that one has died', async () => {
  const user = newUser();
  const daemon = new Daemon(user.tmp, 'runtime');
  const launch = vi.fn(() => user.start([process.execPath, '-e', 'setInterval(() => {}, 1000)']));
  await Promise.all(Array.from({ length: 3 }, () => launchDaemon(daemon, launch)));
  await launchDaemon(daemon, launch);
  expect(launch).toHaveBeenCalledTimes(1);

  const [{ value: first }] = launch.mock.results;
  first.kill('SIGKILL');
  await first.done;
  await launchDaemon(daemon, launch);
  expect(launch).toHaveBeenCalledTimes(2);
});
