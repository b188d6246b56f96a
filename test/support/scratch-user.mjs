// A person with an empty home and an allow-listed environment, using the built file.
// Plain JavaScript, so that the benchmarks can use it without the test runner.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BUNDLE = join(ROOT, 'dist/memhub.js');
/** Starts the file from its code cache, as the launcher does, which nearly halves the time of each command. */
export const STARTER = join(ROOT, 'src/self/templates/start.js');

export function write(file, content, mode) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(
    file,
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    { mode },
  );
  return file;
}

/** Every file under a folder, by relative path. */
export function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = {};
  for (const path of entries.map((entry) => join(entry.parentPath, entry.name))) {
    try {
      files[path.slice(folder.length + 1)] = readFileSync(path);
    } catch (error) {
      // A running process may have renamed its temporary file since.
      if (error.code !== 'ENOENT') throw error;
    }
  }
  return files;
}

export class User {
  /** Put before every command, to run it in a namespace. */
  prefix = [];
  children = new Set();

  constructor({
    name = 'dev',
    env = {},
    runtime = [process.execPath],
    program = BUNDLE,
    parent = tmpdir(),
    createDatabase,
    atHome = false,
  } = {}) {
    this.dir = realpathSync(mkdtempSync(join(parent, 'mh-')));
    [this.home, this.cwd, this.tmp, this.bin] = [name, 'work', 'tmp', 'bin'].map((part) => join(this.dir, part));
    for (const folder of [this.home, this.cwd, this.tmp, this.bin]) mkdirSync(folder, { recursive: true });
    // There, what a command saves is global, like what the API saves with no place.
    if (atHome) this.cwd = this.home;
    // Node's own folder may hold the developer's real agents, so only node is linked.
    symlinkSync(process.execPath, join(this.bin, 'node'));
    const system = { HOME: this.home, TMPDIR: this.tmp, PATH: `${this.bin}:/usr/bin:/bin`, LANG: 'C.UTF-8' };
    // Otherwise each setup would download the model. local-model.ts has the variables that switch it on.
    this.env = { ...system, MEMHUB_LOCAL_MODEL: 'off', ...env };
    this.database = createDatabase?.();
    if (this.database) this.env.MEMHUB_DATABASE_URL = this.database.url;
    this.command = [...runtime, program];
    this.launcher = this.path('.memhub/bin/memhub');
    this.store = this.path('.memhub/stores/default');
  }

  path = (relative) => resolve(this.home, relative);
  read = (relative) => readFileSync(this.path(relative), 'utf8');
  readJson = (relative) => JSON.parse(this.read(relative));
  write = (relative, content, mode) => write(this.path(relative), content, mode);
  /** The files under a folder and, where the hub's data is in PostgreSQL, its rows as one more. */
  stored = (folder = this.store) => ({ ...filesIn(folder), ...(this.database && { rows: this.database.dump() }) });

  /** Returns the child, with `done` for its result. `input: null` leaves stdin open. */
  start(argv, { input = '', cwd = this.cwd, env } = {}) {
    const [command, ...args] = [...this.prefix, ...argv];
    const child = spawn(command, args, { cwd, env: { ...this.env, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    child.stdin.on('error', () => {});
    if (input !== null) child.stdin.end(input);
    this.children.add(child);
    const done = new Promise((finish, fail) =>
      child.on('error', fail).on('close', (code) => finish({ code, ...output })),
    );
    return Object.assign(child, { output, done });
  }

  exec = (argv, options) => this.start(argv, options).done;
  /** `start`, for a command of memhub's. */
  begin(args, options) {
    return this.start([...this.command, ...args], options);
  }
  run = (args, options) => this.begin(args, options).done;

  /** The one JSON value that a command prints; it must exit with `code`. */
  async json(args, { code = 0, ...options } = {}) {
    const result = await this.run(['--json', ...args], options);
    assert.equal(result.code, code, `memhub ${args.join(' ').slice(0, 200)}\n${result.stdout}${result.stderr}`);
    return JSON.parse(result.stdout);
  }

  error = async (args, options) => (await this.json(args, { code: 1, ...options })).error;
  uris = async (query, options) => (await this.json(['search', query], options)).results.map((hit) => hit.uri);

  async git(cwd, ...args) {
    const result = await this.exec(['git', '-c', 'user.name=dev', '-c', 'user.email=dev@example.com', ...args], {
      cwd,
    });
    assert.equal(result.code, 0, result.stderr);
    return result.stdout;
  }

  async repo(relative, remote) {
    const folder = resolve(this.cwd, relative);
    mkdirSync(folder, { recursive: true });
    await this.git(folder, 'init', '-q', '-b', 'main');
    await this.git(folder, 'commit', '-q', '--allow-empty', '-m', 'start');
    if (remote) await this.git(folder, 'remote', 'add', 'origin', remote);
    return folder;
  }

  /** Runs the command that memhub wrote into a host's file, as the host would. It must exit 0 and write no errors. */
  async hook(payload, { host = 'claude', input, ...options } = {}) {
    const { hooks } = this.readJson(host === 'claude' ? '.claude/settings.json' : '.codex/hooks.json');
    const { command } = (hooks[payload.hook_event_name] ?? hooks.Stop).at(-1).hooks[0];
    input ??= JSON.stringify({ session_id: randomUUID(), cwd: options.cwd ?? this.cwd, ...payload });
    const { code, stdout, stderr } = await this.exec(['/bin/sh', '-c', command], { input, ...options });
    assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
    return stdout === '' ? undefined : JSON.parse(stdout);
  }

  prompt = (prompt, options) => this.hook({ hook_event_name: 'UserPromptSubmit', prompt }, options);
  recalled = async (prompt, options) => (await this.prompt(prompt, options))?.hookSpecificOutput?.additionalContext;

  async shell(command, options) {
    const output = await this.hook(
      { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } },
      options,
    );
    return output?.hookSpecificOutput;
  }

  /** Starts the local hub, and returns its address, a key, and a way to call it. */
  async api() {
    const { url, pid } = await this.json(['hub', 'start']);
    const { api_key: key } = await this.json(['key', 'create']);
    const send = (method, path, body, headers) =>
      fetch(`${url}/api${path}`, {
        method,
        headers: { authorization: `Bearer ${key}`, ...headers },
        body: body && JSON.stringify(body),
      });
    const call = async (...request) => {
      const reply = await send(...request);
      const value = await reply.json();
      assert.equal(reply.status, 200, JSON.stringify(value));
      return value;
    };
    const save = (text, fields) => call('POST', '/memories', { text, ...fields });
    const dispatch = (event) => call('POST', '/agent-hooks/dispatch', { session_id: randomUUID(), ...event });
    const find = async (query, fields) => (await call('POST', '/search', { query, ...fields })).results;
    return { url, key, pid, send, call, save, dispatch, find, flags: ['--base-url', url, '--api-key', key] };
  }

  /** The command lines of this user's live processes. */
  processes = () => this.#live().map(({ command }) => command);

  /** Signals those of them whose command line matches. */
  signal(name, pattern = /^/) {
    for (const { pid } of this.#live().filter(({ command }) => pattern.test(command))) {
      try {
        process.kill(pid, name);
      } catch {
        // It has just ended.
      }
    }
  }

  /** Only Linux can tell. */
  #live() {
    const pids = existsSync('/proc/self/environ') ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
    return pids.flatMap((pid) => {
      try {
        const isOurs = readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`HOME=${this.home}`);
        if (!isOurs) return [];
        return { pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') };
      } catch {
        return [];
      }
    });
  }

  /** Fails if a process is left. The hub and the Runtime must exit once their folder is gone. */
  async close() {
    for (const child of this.children) child.kill('SIGKILL');
    for (let attempt = 0; attempt < 800; attempt++) {
      const wasQuiet = this.processes().length === 0;
      try {
        rmSync(this.dir, { recursive: true, force: true, maxRetries: wasQuiet ? 5 : 0 });
        if (wasQuiet) return void this.database?.drop();
      } catch (error) {
        // A process that is still alive may write its log into a folder that was just emptied.
        if (wasQuiet || error.code !== 'ENOTEMPTY') throw error;
      }
      await sleep(25);
    }
    const left = this.processes();
    this.signal('SIGKILL');
    assert.deepEqual(left, []);
  }
}
