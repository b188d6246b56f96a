import { onTestFinished, vi } from 'vitest';
import { InProcessCommand } from './in-process.ts';
import { IS_POSTGRES_RUN, ON_POSTGRES } from './postgres.ts';
import { BUNDLE, filesIn, STARTER, User } from './scratch-user.mjs';

export { BUNDLE, filesIn, ROOT, write } from './scratch-user.mjs';

const FROM_CODE_CACHE = [process.execPath, STARTER];
/** Node, or memhub, reads these once in the life of a process. */
const READ_AT_START = /^(TZ|NODE_\w+|\w+_PROXY)$/i;
/** So that a busy test machine does not turn a slow start into an outage. */
const LONG_HOOK_TIMEOUT = { MEMHUB_HOOK_TIMEOUT_MS: '9000' };

/**
 * Runs memhub's commands, and the local hub that they start, in the test's own process. The Runtime and hooks are real
 * processes. With `spawn: true`, for the user or for one command, the built file runs instead.
 */
class TestUser extends User {
  #running = new Set();

  constructor({ spawn = false, env, ...options }) {
    super({ ...(!options.program && { runtime: FROM_CODE_CACHE }), ...options, env: { ...LONG_HOOK_TIMEOUT, ...env } });
    this.spawns = spawn;
  }

  begin(args, { spawn = this.spawns, ...options } = {}) {
    const env = { ...this.env, ...options.env };
    if (spawn || this.#needsProcess(env)) return super.begin(args, options);
    const track = (command) => (this.#running.add(command), command);
    return track(new InProcessCommand(args, { cwd: this.cwd, ...options, env, onHub: track }));
  }

  #needsProcess(env) {
    const isAnotherProgram = this.command.join() !== [...FROM_CODE_CACHE, BUNDLE].join();
    const isInNamespace = this.prefix.length > 0;
    return isAnotherProgram || isInNamespace || Object.keys(env).some((name) => READ_AT_START.test(name));
  }

  async close() {
    // Left alone, each takes up to a second to see that its folder is gone. Users with `spawn` check that it does.
    if (!this.spawns) this.signal('SIGTERM', / (runtime serve|serve --store)/);
    const stopping = [...this.#running].filter((command) => command.exitCode === null && command.kill());
    await Promise.all(stopping.map(({ done }) => done));
    await super.close();
  }
}

export const eventually = (check, timeout = 20_000) => vi.waitFor(check, { timeout, interval: 25 });

/** The files in a user's home, without memhub's own. */
export const usersFiles = (user) =>
  Object.fromEntries(Object.entries(filesIn(user.home)).filter(([name]) => !name.startsWith('.memhub/')));

/** A user whom the caller must close. */
export const lastingUser = (options) => new TestUser({ ...(IS_POSTGRES_RUN && ON_POSTGRES), ...options });

/** A user for the length of the current test. */
export function newUser(options) {
  const user = lastingUser(options);
  onTestFinished(() => user.close());
  return user;
}

/** A user whose Claude Code is connected, with the Runtime running. */
export async function connectedUser(options, ...flags) {
  const user = newUser(options);
  await user.json(['setup', '--yes', '--agent', 'claude', ...flags]);
  return user;
}
