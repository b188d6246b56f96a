// Runs memhub's commands inside the test's process: a few milliseconds each, where starting the built file takes 300.
// Each command sees a `process` of its own, through AsyncLocalStorage. So commands may overlap, and work that outlives
// one still has that command's home.
import { AsyncLocalStorage } from 'node:async_hooks';
import childProcess from 'node:child_process';
import { EventEmitter } from 'node:events';
import { globalAgent } from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { BUNDLE, STARTER } from './scratch-user.mjs';

const commands = new AsyncLocalStorage();
/** Above every real pid, so that killing a command by its pid fails, and does not hit the test runner. */
let lastPid = 2 ** 30;

/** Stands in for the ChildProcess of `memhub ARGS`. `done` resolves with its exit code and output. */
export class InProcessCommand extends EventEmitter {
  pid = ++lastPid;
  exitCode = null;
  signalCode = null;
  stdin = new PassThrough();
  stdout = new PassThrough();
  stderr = new PassThrough();
  output = { stdout: '', stderr: '' };
  /** Gets the listeners that the command adds to `process`. */
  signals = new EventEmitter();

  /** `onHub` is given each local hub that the command starts, which also runs in this process. */
  constructor(args, { env, cwd, input = '', onHub }) {
    super();
    Object.assign(this, { cwd, onHub });
    this.env = Object.fromEntries(
      Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
    );
    for (const name of ['stdout', 'stderr'])
      this[name].setEncoding('utf8').on('data', (text) => (this.output[name] += text));
    // A stream calls its listeners in the context of whoever writes to it, which here is the test.
    const emit = this.stdin.emit.bind(this.stdin);
    this.stdin.emit = (...event) => commands.run(this, emit, ...event);
    if (input !== null) this.stdin.end(input);
    this.done = this.#run(args);
  }

  async #run(args) {
    const { runCli } = await import('../../src/cli/run.ts');
    // A new process has no connection left over from a hub that has stopped since.
    for (const socket of Object.values(globalAgent.freeSockets).flat()) socket.destroy();
    this.exitCode = await new Promise((resolve, reject) => {
      this.exit = resolve;
      commands.run(this, () => runCli(args).then(resolve, reject));
    });
    // Lets the last writes through.
    await setImmediate();
    return { code: this.exitCode, ...this.output };
  }

  /** Returns whether the command listens for the signal. */
  kill(signal = 'SIGTERM') {
    if (signal === 'SIGKILL') throw new Error('Only a real process can be killed. Start it with `spawn: true`.');
    return commands.run(this, () => this.signals.emit(signal, signal));
  }

  unref() {}
}

/** Called once in each worker, before any of memhub is imported. */
export function giveCommandsTheirOwnProcess() {
  // Where memhub finds its own file, to install it and to start the Runtime from it.
  process.argv[1] = BUNDLE;
  globalThis.memhubStarter = STARTER;

  for (const name of ['env', 'pid', 'stdin', 'stdout', 'stderr']) {
    const { get, value } = Object.getOwnPropertyDescriptor(process, name);
    const real = get ? () => get.call(process) : () => value;
    Object.defineProperty(process, name, { get: () => commands.getStore()?.[name] ?? real() });
  }
  override(process, 'cwd', (command) => command.cwd);
  override(process, 'exit', (command, [code]) => command.exit(code));
  for (const method of ['on', 'once', 'off', 'removeListener'])
    override(process, method, (command, args) => (command.signals[method](...args), process));
  // These two read the real environment, not `process.env`.
  override(os, 'homedir', ({ env }) => env.HOME);
  override(os, 'tmpdir', ({ env }) => env.TMPDIR);
  override(childProcess, 'spawn', spawnInProcess);
  syncBuiltinESMExports();
}

/** Replaces a method for the code of commands only. */
function override(owner, name, replacement) {
  const real = owner[name].bind(owner);
  const method = (...args) => (commands.getStore() ? replacement(commands.getStore(), args, real) : real(...args));
  // It stays in place: Playwright's graceful-fs would wrap `process.cwd` in a cache, and give all commands one folder.
  Object.defineProperty(owner, name, { get: () => method, set() {}, enumerable: true });
}

/** Anything but a hub and an MCP server, such as the Runtime or another version's hub, is a real process. */
function spawnInProcess({ cwd, onHub }, [program, args, options], spawn) {
  const words = args.slice(args.indexOf(BUNDLE) + 1);
  if (!args.includes(BUNDLE) || !['serve', 'mcp'].includes(words[0])) return spawn(program, args, { cwd, ...options });
  const given = { ...options, cwd: options.cwd ?? cwd, input: null, onHub };
  const child = commands.run(undefined, () => new InProcessCommand(words, given));
  if (words[0] === 'serve') onHub(child);
  else void child.done.then(({ code }) => (child.stdout.end(), child.emit('exit', code)));
  return child;
}
