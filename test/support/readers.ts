// Lays out other agents' transcripts in a scratch home, and reads them as the sessions connector does.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import sqlite from 'node-sqlite3-wasm';
import { expect, onTestFinished } from 'vitest';
import { HOSTS } from '../../src/agents/hosts/index.ts';
import { REPAIR } from './capture.ts';
import { eventually, ROOT, write } from './user.ts';

export const RECORDINGS = join(ROOT, 'test/fixtures/transcripts');

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'mh-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** An open database whose commits stay in its write-ahead log, as a running agent's do. */
export function liveDatabase(file, setup = '') {
  mkdirSync(dirname(file), { recursive: true });
  const database = new sqlite.Database(file);
  onTestFinished(() => void (database.isOpen && database.close()));
  database.exec(`${setup}; PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
    PRAGMA wal_autocheckpoint = 0; PRAGMA foreign_keys = OFF`);
  return database;
}

export const asLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

export async function eventsOf(transcript, offset) {
  const events = [];
  for await (const event of transcript.read(offset)) events.push(event);
  return events;
}

/** Each event but the settings, as its kind and its values. */
export const stepsIn = (events) =>
  events
    .filter(({ kind }) => kind !== 'setting')
    .map(({ kind, text, command, exit_code, output, access, path }) =>
      [access ?? kind, text, command, exit_code, output, path].filter((value) => value !== undefined),
    );

export const settingIn = (events) =>
  Object.fromEntries(
    events
      .filter(({ kind }) => kind === 'setting')
      .flatMap((event) => Object.entries(event).filter(([, value]) => value !== undefined)),
  );

export function readerOf(id, { home = scratchFolder(), env = {} } = {}) {
  const host = HOSTS.find((each) => each.id === id);
  const hostFolder = host.folder({ home, env });
  const list = () => host.transcripts.list({ hostFolder, home, env });
  async function events() {
    const found = await list();
    expect(found).toHaveLength(1);
    return eventsOf(found[0]);
  }
  return {
    home,
    env,
    hostFolder,
    list,
    events,
    resume: host.transcripts.resume,
    steps: async () => stepsIn(await events()),
    /** A list is written as JSON Lines. */
    write: (name, content) => write(join(hostFolder, name), Array.isArray(content) ? asLines(content) : content),
  };
}

/** With what the real agent wrote in a scripted run. `id` may also be `opencode-1` or `opencode-2`. */
export function recorded(id) {
  const reader = readerOf(id.replace(/-\d$/, ''));
  if (!id.startsWith('opencode')) {
    cpSync(join(RECORDINGS, id), reader.hostFolder, { recursive: true });
    return reader;
  }
  const database = liveDatabase(join(reader.home, '.local/share/opencode/opencode.db'));
  database.exec(readFileSync(join(RECORDINGS, `${id}.sql`), 'utf8'));
  return { ...reader, database };
}

export const REPAIR_STEPS = [
  ['command', REPAIR[0].shell, 3, 'Error: the schema is missing'],
  ['command', REPAIR[1].shell, 0],
  ['command', REPAIR[2].shell, 0, 'Exit code 4\nExit Code: 4'],
  ['message', REPAIR[3].text],
];

/** Waits until the user's one session, which has these prompts and no record that is not understood, passes `check`. */
export function expectSession(user, agent, prompts, check) {
  const reader = readerOf(agent, { home: user.home, env: user.env });
  return eventually(async () => {
    const sessions = await Promise.all((await reader.list()).map((transcript) => eventsOf(transcript)));
    const [events, ...others] = sessions.filter((each) => stepsIn(each).length > 0);
    expect(others).toEqual([]);
    const [steps, { cwd, session_id }] = [stepsIn(events), settingIn(events)];
    expect(steps.filter(([kind]) => kind === 'prompt' || kind === 'skipped')).toEqual(
      prompts.map((text) => ['prompt', text]),
    );
    expect(cwd).toBe(user.cwd);
    check?.(steps);
    return { resume: reader.resume(session_id) };
  });
}

export const endsWithRepair = (steps) => expect(steps.slice(-REPAIR_STEPS.length)).toEqual(REPAIR_STEPS);
