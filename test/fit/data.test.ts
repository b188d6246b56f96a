import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cutNotes } from '../../fit/data/notes.mjs';
import { readPrompts } from '../../fit/data/prompts.mjs';
import { hashOf } from '../../fit/data/text.mjs';
import { readRows } from '../support/json-lines.mjs';
import { ROOT, write } from '../support/scratch-user.mjs';

const NOTE = 'Stop the kiln before you open its door, or the glaze cracks.';
const FIRST = 'why is the glaze cracked? see /Users/ann/kiln.log';

const jsonLines = (...rows) => rows.map((row) => JSON.stringify(row)).join('\n');
const user = (content, more = {}) => ({ type: 'user', message: { content }, ...more });

/** Builds from a clone of one commit, with the labels that `edit` leaves. */
function build(edit = (_labels) => {}) {
  const folder = mkdtempSync(join(tmpdir(), 'mh-fit-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const clone = join(folder, 'ann+kiln');
  const options = { cwd: clone, env: { PATH: process.env.PATH, HOME: folder }, encoding: 'utf8' } as const;
  const git = (...args) => execFileSync('git', args, options).trim();

  write(join(clone, 'AGENTS.md'), `# Firing\n\n${NOTE}\n`);
  write(join(clone, 'ab/full.jsonl'), jsonLines(user(FIRST), user('yes do it')));
  git('init', '--quiet');
  git('add', '.');
  git('-c', 'user.name=Ann', '-c', 'user.email=ann@example.com', 'commit', '--message', 'Start');
  write(join(clone, 'AGENTS.md'), 'Changed since the pinned commit.');

  const commit = git('rev-parse', 'HEAD');
  const blob = git('rev-parse', '--short=8', 'HEAD:ab/full.jsonl');
  const note = hashOf('n', NOTE);
  const labels = {
    repository: 'ann/kiln',
    notesFrom: { commit, paths: ['AGENTS.md'] },
    promptsFrom: { commit, folder: '.' },
    notes: { [note]: 'unload pots | crazing' },
    prompts: { [hashOf('q', FIRST)]: `${blob} | ${note} |`, [hashOf('q', 'yes do it')]: `${blob} | | ${note}` },
  };
  edit(labels);
  write(join(folder, 'labels/kiln.json'), JSON.stringify(labels));

  const args = [join(ROOT, 'fit/data/build.mjs'), folder, join(folder, 'out'), join(folder, 'labels')];
  const { status, stderr } = spawnSync(process.execPath, args, options);
  const [docs, queries] = ['docs', 'queries'].map((name) => readRows(join(folder, `out/${name}.jsonl`)));
  return { status, stderr, docs, queries };
}

test('joins the labels to the texts of the pinned commit', () => {
  const { docs, queries } = build();
  const id = `kiln-${hashOf('n', NOTE)}`;
  const scrubbed = 'why is the glaze cracked? see /Users/user/kiln.log';
  const query = { id: expect.stringMatching(/^kiln-q/), group: 'kiln' };
  expect(docs).toEqual([{ id, group: 'kiln', title: 'Firing', text: NOTE, cues: ['unload pots', 'crazing'] }]);
  expect(queries).toEqual([
    { ...query, query: scrubbed, relevant: [id], tolerated: [] },
    { ...query, query: 'yes do it', previous: scrubbed, relevant: [], tolerated: [id] },
  ]);
});

test.each([
  ['Note n000000 is not in AGENTS.md', (labels) => (labels.notes.n000000 = 'cue')],
  ['Prompt q000000 is not in ab/full.jsonl', (labels) => (labels.prompts.q000000 = Object.values(labels.prompts)[0])],
  ['Transcript 00000000 is not in', (labels) => (labels.prompts.q000000 = '00000000 | |')],
  ['which is not among the notes', (labels) => (labels.notes = {})],
  ['Clone https://github.com/ann/wheel', (labels) => (labels.repository = 'ann/wheel')],
])('writes nothing and says: %s', (message, edit) => {
  expect(build(edit)).toEqual({ status: 1, stderr: expect.stringContaining(message), docs: [], queries: [] });
});

test('cuts a long section into its items, and keeps code with the line before it', () => {
  const items = ['Clay', 'Glaze', 'Slip'].map((name) => `${name} keeps for a week. `.repeat(5).trim());
  const command = 'To fire a batch of pots:\n\n```sh\nkiln fire\n```';
  const notes = cutNotes(`---\nglobs: all\n---\n# Stock\n\n- ${items.join('\n- ')}\n\n${command}\n`);
  expect(notes).toEqual([...items, command].map((text) => ({ title: 'Stock', text })));
});

test('reads only what a person typed', () => {
  const claudeCode = jsonLines(
    user([{ type: 'text', text: '<system-reminder>Be brief.</system-reminder>fire it' }]),
    user([{ type: 'tool_result', content: 'done' }]),
    user('<command-name>/review</command-name>'),
    user('Review the diff.', { isMeta: true }),
    user('Search the code.', { isSidechain: true }),
    user('继续'),
  );
  const specStory = '_**User (2026-01-01)**_\n\nfire it\n\n---\n\n_**Agent**_\n\nDone.\n\n---\n\n_**User**_\n\n继续\n';
  const typed = [{ query: 'fire it' }, { query: '继续', previous: 'fire it' }];
  expect(readPrompts('full.jsonl', `${claudeCode}\n{"type":"user",`)).toEqual(typed);
  expect(readPrompts('chat.md', specStory)).toEqual(typed);
});
