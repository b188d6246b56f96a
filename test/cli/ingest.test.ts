import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRows } from '../support/json-lines.mjs';
import { deadAddress } from '../support/servers.ts';
import { newUser, ROOT, write } from '../support/user.ts';

const RUNBOOK = `---
title: Payments runbook
tags: [ops, 支付]
owner: platform team
---
# Payments

## Refunds

Refund webhooks need an idempotency key.

\`\`\`sh
# not a heading
replay --since 3d
\`\`\`

## Payouts

### Schedule

Payouts leave on Tuesdays.
`;

const writeAll = (folder, files) =>
  Object.entries(files).forEach(([name, content]) => write(join(folder, name), content));
const outcomes = ({ files }, folder) =>
  Object.fromEntries(files.map(({ path, status, reason }) => [path.slice(folder.length + 1), reason ?? status]));

test('a folder is read as git sees it, and one bad file stops no other', async () => {
  const user = newUser();
  const repo = await user.repo('.');
  writeAll(repo, {
    '.gitignore': 'drafts/\r\n*.tmp.md\r\n',
    'docs/.gitignore': '!kept.tmp.md\n',
    'docs/runbook.md': RUNBOOK,
    'docs/kept.tmp.md': 'kept',
    'docs/other.tmp.md': 'ignored',
    'docs/drafts/plan.md': 'ignored',
    'docs/部署 100%.TXT': '部署前先跑构建',
    'docs/page.html':
      '<title>Guide</title><nav>Menu</nav><h2>Ferries</h2><p>They leave at dusk &amp; dawn.<script>spy()</script>',
    'docs/src/retry.py': 'import time\n\n\ndef retry_with_backoff():\n    password = "made-up-Pw-4821"\n',
    'docs/.env.local': 'A=made-up-Pw-4821',
    'docs/deploy': '-----BEGIN OPENSSH PRIVATE KEY-----\nmade-up-Pw-4821',
    'docs/blob': Buffer.from([0, 1, 2]),
    'docs/empty.md': '\n',
    'docs/gbk.md': Buffer.from('d6d0cec4', 'hex'),
    'docs/damaged.md': Buffer.from([...Buffer.from('先跑构建\n'), 0xff]),
    'docs/huge.md': 'word '.repeat(1_100_000),
    'docs/node_modules/x/README.md': 'a dependency',
  });
  symlinkSync(user.write('private.md', 'outside'), join(repo, 'docs/link.md'));

  const report = await user.json(['ingest', '--dir', 'docs', '--recursive'], { code: 1 });
  expect(report).toMatchObject({ created: 6, updated: 0, unchanged: 0, skipped: 6, failed: 2, ignored: 2 });
  expect(outcomes(report, join(repo, 'docs'))).toMatchObject({
    '.env.local': 'likely holds secrets',
    deploy: 'likely holds secrets',
    blob: 'binary',
    'link.md': 'a link',
    'node_modules/': 'dependencies',
    'kept.tmp.md': 'created',
    'src/retry.py': expect.stringContaining('[REDACTED]'),
    'gbk.md': 'created',
    'damaged.md': expect.stringContaining('UTF-8, except in line 2'),
    'huge.md': expect.stringContaining('5 MB'),
  });
  expect(await user.json(['get', 'repo://docs/runbook.md'])).toMatchObject({
    title: 'Payments runbook',
    tags: ['ops', '支付'],
    origin: 'ingest',
    scope: 'repo',
  });
  const first = async (query) => (await user.json(['search', query])).results[0];
  expect(await first('payouts')).toMatchObject({
    heading: 'Payments > Payouts > Schedule',
    snippet: expect.not.stringContaining('Refund'),
  });
  expect(await first('replay')).toMatchObject({ heading: 'Payments > Refunds' });
  expect(await first('platform team')).toMatchObject({ uri: 'repo://docs/runbook.md' });
  expect(await first('ferries')).toMatchObject({ title: 'Guide', snippet: 'Ferries\nThey leave at dusk & dawn.' });
  expect(await first('backoff')).toMatchObject({ heading: 'retry_with_backoff' });
  expect(await first('部署')).toMatchObject({ uri: 'repo://docs/部署%20100%25.TXT' });
  expect(Object.values(user.stored()).filter((bytes) => bytes.includes('made-up-Pw'))).toEqual([]);
  expect(await user.json(['ingest', '--dir', 'docs/drafts'])).toMatchObject({ created: 1 });
});

test('a second ingest writes nothing; changes are taken up, and gone files are named, then pruned', async () => {
  const user = newUser();
  writeAll(user.cwd, {
    'notes/a.md': 'alpaca',
    'notes/b c.md': 'bison',
    'notes/deep/d.md': 'dingo',
    'notes/e.txt': 'emu',
    'notes-2/f.md': 'ferret',
  });
  const ingest = (...flags) => user.json(['ingest', '--dir', 'notes', ...flags]);
  await user.json(['ingest', '--dir', 'notes-2']);
  expect(await ingest('-r')).toMatchObject({ created: 4 });
  const before = user.stored();
  expect(await ingest('-r')).toMatchObject({ created: 0, unchanged: 4 });
  expect(user.stored()).toEqual(before);

  writeAll(user.cwd, { 'notes/a.md': 'antelope' });
  for (const name of ['b c.md', 'deep/d.md']) rmSync(join(user.cwd, 'notes', name));
  expect(await ingest()).toMatchObject({ updated: 1, missing: 1, pruned: 0, subfolders: 1 });
  expect([await user.uris('alpaca'), await user.uris('bison')]).toMatchObject([[], { length: 1 }]);
  expect(await ingest('-r', '--prune', '--include', '*.md')).toMatchObject({ unchanged: 1, missing: 0, pruned: 2 });
  expect(await user.uris('antelope bison dingo emu ferret')).toHaveLength(3);
  expect(await ingest('--tag', 'zoo')).toMatchObject({ updated: 2 });
  expect((await user.json(['list', '--deleted'])).items).toHaveLength(2);
});

test('a file gives one result however it was saved, and broken front matter is named', async () => {
  const user = newUser();
  const crlf = RUNBOOK.replaceAll('\n', '\r\n');
  writeAll(user.cwd, {
    'clean.md': RUNBOOK,
    'windows.MD': `\uFEFF${crlf}`,
    'utf16.md': Buffer.from(`\uFEFF${crlf}`, 'utf16le'),
    'mac.md': RUNBOOK.replaceAll('\n', '\r'),
    'typed.md': `\n\n${RUNBOOK.replace('title:', 'Title:').replace('[ops, 支付]', 'ops，支付').replace('---\n', '--- \n# mine\n')}\n\n`,
    'hugo.md': RUNBOOK.replace(
      /^---[^]*---/,
      '+++\ntitle = "Payments runbook"\ntags = ["ops", "支付"]\nowner = "platform team"\n+++',
    ),
  });
  await user.json(['ingest', '--dir', '.']);
  const rows = await user.json(['export']);
  expect(rows).toHaveLength(6);
  expect(new Set(rows.map(({ title, tags, text }) => JSON.stringify([title, tags, text]))).size).toBe(1);

  write(join(user.cwd, 'broken.md'), '---\ntitle: a: b\n---\nbody');
  const { files } = await user.json(['ingest', '--file', 'broken.md']);
  expect(files).toMatchObject([{ status: 'created', reason: expect.stringContaining('front matter does not parse') }]);
  expect((await user.json(['get', files[0].uri])).text).toContain('title: a: b');
});

test('text is ingested or archived, waits for a hub that is away, and is never a mistaken path', async () => {
  const user = newUser();
  expect(await user.json(['ingest'], { input: RUNBOOK })).toMatchObject({
    created: 1,
    origin: 'ingest',
    title: 'Payments runbook',
  });
  expect(await user.json(['ingest'], { input: RUNBOOK })).toMatchObject({ created: 0, unchanged: 1 });
  const archived = await user.json([
    'archive',
    '-t',
    'Queue choice',
    'Jobs stay in PostgreSQL, so that they commit with the order.',
  ]);
  expect(archived).toMatchObject({ created: 1, origin: 'archive' });
  expect((await user.json(['recall', 'should jobs move out of PostgreSQL?'])).injected).toEqual([archived.uri]);

  write(join(user.cwd, 'notes.md'), 'x');
  expect(await user.error(['ingest', 'notes.md'], { code: 2 })).toMatchObject({
    hint: expect.stringContaining('--file'),
  });
  expect(await user.error(['ingest', '--file', 'notes.md', '--file', 'other.md'], { code: 2 })).toMatchObject({
    code: 'usage',
  });
  expect(await user.json(['archive', 'for later', '--base-url', await deadAddress()])).toMatchObject({
    status: 'queued',
  });
});

test('documents change nothing about which notes a prompt gets, and fill only the places left', async () => {
  const user = newUser({ atHome: true });
  const [notes, prompts] = ['docs', 'queries'].map((name) =>
    readRows(join(ROOT, `test/fixtures/recall/coding/${name}.jsonl`)),
  );
  const own = ({ group }) => group === notes[0].group;
  const { call, dispatch } = await user.api();
  await call('POST', '/import', { rows: notes.filter(own).map(({ id, text }) => ({ uri: `note://${id}`, text })) });
  const recalled = async () => {
    const reports = [];
    for (const { query } of prompts.filter(own))
      reports.push((await call('POST', '/recall', { prompt: query })).injected);
    return reports;
  };
  const alone = await recalled();
  expect(alone.flat().length).toBeGreaterThan(10);

  const manual = prompts.map(({ query }, index) => `## Part ${index}\n\n${query}. ${query}.`).join('\n\n');
  for (const copy of [1, 2, 3])
    await user.json(['ingest', '--uri', `doc://${copy}`], { input: `# Manual ${copy}\n\n${manual}` });
  const beside = await recalled();
  expect(beside.map((uris) => uris.filter((uri) => uri.startsWith('note:')))).toEqual(alone);
  expect(Math.max(...beside.map((uris) => uris.length))).toBe(3);

  await user.json(['ingest', '--uri', 'doc://runbook'], { input: RUNBOOK });
  const asked = async (prompt) => (await dispatch({ type: 'prompt', session_id: 'one', prompt })).context ?? '';
  expect(await asked('what is the schedule of payouts?')).toContain('doc://runbook | [Payments > Payouts > Schedule]');
  expect(await asked('what is the schedule of payouts?')).not.toContain('doc://runbook');
  expect(await asked('do refund webhooks need an idempotency key?')).toContain('doc://runbook | [Payments > Refunds]');
});

test('knowledge bases hold documents, and an export of everything imports to the same export', async () => {
  const user = newUser({ atHome: true });
  const { call, send, save } = await user.api();
  const kb = await call('POST', '/knowledge-bases', { name: 'Team docs', description: 'Shared', visibility: 'team' });
  expect((await send('POST', '/knowledge-bases', { name: 'team DOCS' })).status).toBe(400);
  const documents = `/knowledge-bases/${kb.id}/documents`;
  const { id } = await call('POST', documents, { text: '<h1>Ferries</h1><p>They leave at dusk.</p>', format: 'html' });
  write(join(user.cwd, 'runbook.md'), RUNBOOK);
  await user.json(['ingest', '--file', 'runbook.md', '--kb', 'team docs']);
  expect((await call('GET', documents)).items.map(({ title }) => title)).toEqual(['Payments runbook', 'Ferries']);
  expect((await call('GET', `${documents}/${id}`)).text).toBe('# Ferries\n\nThey leave at dusk.');
  expect((await call('GET', '/knowledge-bases?scope=all')).items).toMatchObject([
    { name: 'Team docs', documents: 2 },
    { is_default: true },
  ]);
  const old = await save('Deploys go out on Friday');
  await save('Deploys go out on Monday', { supersedes: old.uri });
  await call('POST', '/skills', { name: 'release', description: 'When cutting a release', text: 'Tag, then push.' });

  const exported = (await user.run(['export'])).stdout;
  const other = newUser();
  expect(await other.json(['import', '-'], { input: exported })).toMatchObject({ created: 5, failed: 0 });
  expect((await other.run(['export'])).stdout).toBe(exported);
  expect([await other.uris('friday'), await other.uris('payouts')]).toMatchObject([[], { length: 1 }]);

  expect((await user.json(['ingest', '--file', 'runbook.md'])).files[0].reason).toContain('"Team docs" has it too');
  expect(await call('PATCH', `/knowledge-bases/${kb.id}`, { name: 'Ops' })).toMatchObject({
    name: 'Ops',
    description: 'Shared',
  });
  expect((await send('DELETE', '/knowledge-bases/ops')).status).toBe(400);
  for (const document of (await call('GET', documents)).items) await call('DELETE', `${documents}/${document.id}`);
  await call('DELETE', '/knowledge-bases/ops');
  expect(await user.json(['restore', id])).toMatchObject({ title: 'Ferries', kb_id: old.kb_id });
});
