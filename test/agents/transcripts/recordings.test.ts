// Each reader on what its real agent wrote: two turns, with memhub's hooks, and where it can a subagent and a compaction.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runtimeVariables } from '../../../src/runtime/variables.ts';
import { holdsSlowly } from '../../support/properties.ts';
import { eventsOf, recorded, REPAIR_STEPS, settingIn, stepsIn } from '../../support/readers.ts';

const FILE = '/work/shop/src/api/client.ts';
const [READ, EDIT] = [
  ['read', FILE],
  ['edit', FILE],
];
const SUMMARY = '## Objective\n- 已修复。';
const RUNS = {
  codex: {
    work: [EDIT, ['command', 'cat src/api/client.ts', 0, 'new'], READ],
    reply: '已修复。',
    setting: {
      session_id: '01a2cd3f-8513-7e42-8092-8b1814ca526a',
      branch: 'main',
      remote: 'git@example.com:acme/shop.git',
    },
  },
  pi: { setting: { session_id: '01a2cd40-617e-7274-90bd-b1e336c08414' } },
  gemini: { setting: { session_id: 'c8845c51-b62c-410c-b0e0-24ce95bf02a5' } },
  // Its `create` refused a file that was there.
  copilot: { work: [READ], setting: { session_id: '09276b41-7680-4b3d-9ad2-479f201ef0e3', branch: 'main' } },
  'opencode-1': { setting: { session_id: 'ses_d32c039a8ffeFgTiVfdmIpR3nG', title: 'done' } },
  'opencode-2': { reply: 'done', setting: { session_id: 'ses_d32bfec36ffeXI5fHk6bRa01pH', title: 'done' } },
};

function stepsOf(id) {
  const { work = [READ, EDIT], reply = SUMMARY } = RUNS[id];
  const second = [
    ['prompt', '商品改名以后缓存里还是旧数据'],
    ['command', 'true', 0],
    ['message', reply],
  ];
  return [['prompt', 'add a handler for refund webhooks'], ...work, ...REPAIR_STEPS, ...second];
}

const SHAPES = {
  prompt: { text: expect.stringMatching(/\S/) },
  plan: { text: expect.any(String) },
  message: { text: expect.any(String) },
  command: { command: expect.any(String) },
  file: { path: expect.any(String) },
  setting: {},
  skipped: {},
};

function expectWellFormed(events) {
  for (const { exit_code = 0, offset = 0, ...event } of events) {
    expect(event).toMatchObject(SHAPES[event.kind]);
    expect([exit_code, offset].every(Number.isSafeInteger)).toBe(true);
    expect(Object.values(event).filter((value) => value !== undefined && typeof value !== 'string')).toEqual([]);
  }
}

const ODD_VALUES = [null, 0, 1e30, true, '', 'constructor', [], [null], {}, { toString: 0 }, [{ text: 1 }]];
const mutations = fc.tuple(fc.integer({ min: 3, max: 23 }), fc.nat(22), fc.constantFrom(...ODD_VALUES));

/** Replaces every so many of a record's values. */
function mutator([period, start, odd]) {
  let count = start;
  return (json) => JSON.stringify(JSON.parse(json, (_, value) => (count++ % period ? value : odd)));
}

test.each(Object.keys(RUNS))('%s: the typed prompts and the work, and nothing of a subagent', async (id) => {
  const [events, ...others] = await Promise.all((await recorded(id).list()).map((transcript) => eventsOf(transcript)));
  expect(stepsIn(events)).toEqual(stepsOf(id));
  expect(settingIn(events)).toMatchObject({ cwd: '/work/shop', ...RUNS[id].setting });
  expect(events.find(({ kind }) => kind === 'prompt').at).toMatch(/^2026-12-31T17:5\d:[\d.]+Z$/);
  expect(others.flat()).toEqual([]);
});

describe.each(['codex', 'pi', 'gemini', 'copilot'])('%s', (id) => {
  async function firstSession() {
    const reader = recorded(id);
    const [transcript] = await reader.list();
    return { reader, transcript, lines: readFileSync(transcript.source, 'utf8').trim().split('\n') };
  }

  test('starts again at any prompt, and its stamp follows the file', async () => {
    const { reader, transcript } = await firstSession();
    const events = (await eventsOf(transcript)).filter(({ kind }) => kind !== 'setting');
    for (const [index, { kind, offset }] of events.entries())
      if (kind === 'prompt') expect(stepsIn(await eventsOf(transcript, offset))).toEqual(stepsIn(events.slice(index)));
    expect((await reader.list())[0].stamp).toBe(transcript.stamp);
    appendFileSync(transcript.source, '\n');
    expect((await reader.list())[0].stamp).not.toBe(transcript.stamp);
  });

  test('reads the same with a BOM, CRLF, blank lines and spaces between fields', async () => {
    const { transcript, lines } = await firstSession();
    const spaced = lines.map((line) => JSON.stringify(JSON.parse(line), null, 1).replaceAll('\n', ''));
    writeFileSync(transcript.source, `\uFEFF${spaced.join('\r\n\r\n')}`);
    expect(stepsIn(await eventsOf(transcript))).toEqual(stepsOf(id));
  });

  test('counts each line of garbage or of an unknown kind, and loses nothing to it', async () => {
    const { transcript, lines } = await firstSession();
    const garbage = fc.oneof(
      fc.constantFrom('{"type":"from_the_future","payload":{}}', '{"type":"mess', 'null', '[1]', '\0\0\0'),
      fc.string({ unit: 'binary' }).map((text) => `!${text.replaceAll('\n', '')}`),
    );
    await holdsSlowly(25, fc.array(fc.tuple(fc.nat(lines.length), garbage)), async (added) => {
      const mixed = added.reduce((all, [at, line]) => all.toSpliced(at, 0, line), lines);
      writeFileSync(transcript.source, mixed.join('\n'));
      const steps = stepsIn(await eventsOf(transcript));
      expect(steps.filter(([kind]) => kind !== 'skipped')).toEqual(stepsOf(id));
      expect(steps).toHaveLength(stepsOf(id).length + added.length);
    });
  });

  test('cut off anywhere, it gives what came before', async () => {
    const { transcript, lines } = await firstSession();
    // Gemini's copies count as messages until the patch that follows them, a moment later.
    const end = lines.findIndex((line) => line.includes('"content":[{"text":"done"}]'));
    const whole = Buffer.from(lines.slice(0, end).join('\n'));
    await holdsSlowly(25, fc.nat(whole.length), async (length) => {
      writeFileSync(transcript.source, whole.subarray(0, length));
      const steps = stepsIn(await eventsOf(transcript)).filter(([kind]) => kind !== 'skipped');
      expect(steps).toEqual(stepsOf(id).slice(0, steps.length));
    });
  });

  test('a field of any other type stops nothing', async () => {
    const { transcript, lines } = await firstSession();
    await holdsSlowly(40, mutations, async (mutation) => {
      writeFileSync(transcript.source, lines.map(mutator(mutation)).join('\n'));
      expectWellFormed(await eventsOf(transcript));
    });
  });
});

test.each([
  ['opencode-1', 'part'],
  ['opencode-2', 'session_message'],
])('%s: a field of any other type stops nothing', async (id, table) => {
  const { database, events } = recorded(id);
  const rows = database.all(`SELECT id, data FROM ${table}`);
  await holdsSlowly(25, mutations, async (mutation) => {
    const mutate = mutator(mutation);
    for (const row of rows) database.run(`UPDATE ${table} SET data = ? WHERE id = ?`, [mutate(row.data), row.id]);
    expectWellFormed(await events());
  });
});

test('the Runtime keeps each variable that moves a folder of transcripts', () => {
  const names = `CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME PI_CODING_AGENT_DIR PI_CODING_AGENT_SESSION_DIR OPENCODE_DB
    XDG_DATA_HOME XDG_CONFIG_HOME APPDATA CURSOR_CONFIG_DIR CURSOR_DATA_DIR`.split(/\s+/);
  const env = Object.fromEntries(names.map((name) => [name, '/moved']));
  expect(runtimeVariables(env)).toMatchObject(env);
});
