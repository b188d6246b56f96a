import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { convertExport } from '../../src/client/import/convert.ts';
import { recogniseExport } from '../../src/client/import/recognise.ts';
import { holds } from '../support/properties.ts';
import {
  claudeMemRow,
  engramExport,
  engramObservation,
  GRAPH,
  jsonLines,
  mem0Memory,
  serviceMemory,
} from '../support/tool-exports.ts';

const HERE = { root: '/code/shop', place: { repo: 'example.com/acme/shop', project: 'shop' } };

function read(file) {
  const found = recogniseExport(typeof file === 'string' ? file : JSON.stringify(file, null, 2));
  const { rows, errors, report } = convertExport(found, HERE, { projects: [] }, []);
  return { rows: [...rows].map(({ row }) => row), errors, ...report };
}

describe('engram', () => {
  test('observations become notes, and the rest is counted', () => {
    const observations = [
      engramObservation(1, '**What**: retry refunds', { topic_key: 'bug/refunds' }),
      engramObservation(2, 'Answer in Spanish', { scope: 'personal', type: 'manual', project: 'blog' }),
      engramObservation(3, 'Gone', { deleted_at: '2026-02-12 00:00:00' }),
      engramObservation(4, 'ls -la', { type: 'command', tool_name: 'bash' }),
    ];
    const { source, rows, left_out } = read(engramExport(observations, { prompts: [{ id: 1, content: 'fix it' }] }));
    expect({ source, left_out }).toEqual({ source: 'engram', left_out: { deleted: 1, session_logs: 1, prompts: 1 } });
    expect(rows).toMatchObject([
      {
        uri: 'engram://20260210093000-1',
        title: 'Note 1',
        text: '**What**: retry refunds',
        tags: ['bugfix', 'bug/refunds'],
        origin: 'engram',
        scope: 'repo',
        created_at: '2026-02-10T09:30:00.000Z',
        updated_at: '2026-02-11T10:00:00.000Z',
      },
      { text: 'Answer in Spanish', tags: [], scope: 'global' },
    ]);
  });

  test('a note keeps its URI in a newer version, and an empty export is recognised', () => {
    const uriOf = (more) => read(engramExport([engramObservation(1, 'a', more)])).rows[0].uri;
    expect(uriOf({ sync_id: 'obs-1f' })).toBe(uriOf());
    expect(read(engramExport(null, { sessions: null }))).toMatchObject({ source: 'engram', rows: [] });
  });
});

describe('claude-mem', () => {
  const observations = [
    claudeMemRow(7, {
      project: 'shop/fix-refunds',
      type: 'bugfix',
      text: null,
      title: 'Refunds ran twice',
      subtitle: 'The provider retries',
      facts: '["Retries last 3 days, at most","Keys are in Redis"]',
      narrative: 'Added a key.',
      concepts: '["gotcha"]',
      files_read: '["README.md"]',
      files_modified: JSON.stringify(['/code/shop/src/a.ts', 'C:\\Users\\ann\\shop\\src\\b.ts', 'src/c.ts']),
    }),
    claudeMemRow(8, { type: 'decision', text: 'From an early version', title: null, facts: null }),
  ];
  const summaries = [
    claudeMemRow(7, { request: 'Fix refunds', learned: 'The sandbox never retries', completed: 'Done' }),
    claudeMemRow(9, { request: 'Say hello', learned: null }),
  ];
  const prompts = [{ id: 1, prompt_text: 'fix refunds' }];

  test.each([
    ['export', { exportedAt: '2026-02-01T00:00:00Z', observations, sessions: [{ id: 1 }], summaries, prompts }],
    ['search', { observations, sessions: summaries, prompts, totalResults: 5, query: '' }],
  ])('its %s', (_, file) => {
    expect(read(file)).toMatchObject({
      source: 'claude-mem',
      left_out: { session_logs: 1, prompts: 1 },
      rows: [
        {
          uri: 'claude-mem://20260105120000-7',
          title: 'Refunds ran twice',
          text: 'The provider retries\n\n- Retries last 3 days, at most\n- Keys are in Redis\n\nAdded a key.',
          tags: ['bugfix', 'gotcha'],
          files: ['src/a.ts', 'src/b.ts', 'src/c.ts'],
        },
        { text: 'From an early version' },
        { uri: 'claude-mem://summary/20260105120000-7', title: 'Fix refunds', text: 'The sandbox never retries' },
      ],
    });
  });
});

describe('mem0', () => {
  const memory = mem0Memory('m1', 'Likes pnpm', { categories: ['tools'] });
  const { id, created_at, categories } = memory;
  const open = { id, content: 'Likes pnpm', state: 'active', created_at };

  test.each([
    ['get_all()', { results: [memory] }],
    ['get_all() before 1.0', [memory]],
    ['pages of the platform', jsonLines([{ count: 1, next: 'x', results: [memory] }, { results: [] }])],
    ['the TypeScript library', { results: [{ id, memory: 'Likes pnpm', createdAt: created_at, categories }] }],
    ['mem0 list', { status: 'success', command: 'list', count: 1, data: [memory] }],
    ['the migration script', { kind: 'mem0_oss_qdrant_export', records: [memory] }],
    ["OpenMemory's lines", jsonLines([{ ...open, app: 'cursor', categories }])],
    [
      "OpenMemory's tables",
      {
        categories: [{ id: 'c1', name: 'tools' }],
        memories: [{ ...open, app_id: 'a1', category_ids: ['c1'] }],
        export_meta: { version: '1' },
      },
    ],
  ])('%s', (_, file) => {
    expect(read(file)).toMatchObject({
      source: 'mem0',
      projects: [{ name: null }],
      rows: [{ uri: 'mem0://m1', text: 'Likes pnpm', tags: ['tools'], created_at: '2025-07-01T09:00:00.123Z' }],
    });
  });

  test("the plugin's Markdown, with a pin, files and a rule in a text", () => {
    const block = (name, files, text) =>
      `---\nid: ${name}\ncreated_at: 2026-05-01T00:00:00Z\ntype: decision\nconfidence: \nbranch: ""\nfiles: ${files}\ncategories: \n---\n${text}\n\n`;
    const file = block('a', 'src/a.py, b.py', '[PINNED] Never force-push') + block('b', '', 'One\n---\nTwo');
    expect(read(file.replaceAll('\n', '\r\n')).rows).toMatchObject([
      { uri: 'mem0://a', text: 'Never force-push', pinned: true, files: ['src/a.py', 'b.py'], tags: ['decision'] },
      { uri: 'mem0://b', text: 'One\n---\nTwo', pinned: undefined, files: [] },
    ]);
  });

  test("what no longer holds is left out, and several users' notes can be told apart", () => {
    const { rows, left_out } = read([
      mem0Memory('1', 'a', { app_id: 'acme-shop', expiration_date: '2999-01-01' }),
      mem0Memory('2', 'b', { user_id: 'bo', created_at: 'some day' }),
      mem0Memory('3', 'c', { expiration_date: '2020-01-01' }),
      mem0Memory('4', 'd', { replaced_by: '1' }),
      mem0Memory('5', 'e', { metadata: { type: 'session_state' } }),
      mem0Memory('6', 'f', { app_id: 'acme-blog' }),
      mem0Memory('7', ' '),
      { id: '8', content: 'g', state: 'paused' },
    ]);
    expect(rows.map(({ tags }) => tags)).toEqual([['user:ann'], ['user:bo']]);
    expect(left_out).toEqual({ expired: 1, superseded: 1, session_logs: 1, other_projects: 1, empty: 1, archived: 1 });
  });
});

describe('mcp-memory-service', () => {
  const memory = serviceMemory('a', 'Deploy on Tuesdays');
  const metadata = { tags: 'deploy', memory_type: 'note', timestamp: 1_750_000_000.25 };

  test.each([
    ['script', { export_metadata: { exporter_version: '5.0.1' }, memories: [memory] }],
    ['dashboard', { export_date: '2026-01-01T00:00:00Z', total_memories: 1, memories: [memory] }],
    ['script, with a NaN', JSON.stringify([{ ...memory, score: null }], null, 2).replace('null', 'NaN')],
    ['API', { memories: [memory], total: 1, has_more: false }],
    ['backup', { total_memories: 1, memories: [{ id: memory.content_hash, document: memory.content, metadata }] }],
  ])('its %s', (_, file) => {
    expect(read(file).rows).toMatchObject([
      {
        uri: 'mcp-memory-service://aaaaaaaaaaaaaaaa',
        text: 'Deploy on Tuesdays',
        tags: ['deploy', 'note'],
        created_at: '2025-06-15T15:06:40.250Z',
      },
    ]);
  });

  test('older versions, conversations, associations and other projects are left out', () => {
    const { rows, left_out } = read([
      serviceMemory('1', 'a', { metadata: { project_context: { name: 'Shop' } } }),
      serviceMemory('2', 'b', { tags: ['proj:blog'] }),
      serviceMemory('3', 'c', { metadata: { superseded_by: '1' } }),
      serviceMemory('4', '[user] hello', { memory_type: 'session' }),
      serviceMemory('5', 'Association between', { metadata: { source_memory_hashes: ['1', '2'] } }),
    ]);
    expect(rows.map(({ text }) => text)).toEqual(['a']);
    expect(left_out).toEqual({ other_projects: 1, superseded: 1, session_logs: 1, derived: 1 });
  });
});

describe('the reference server', () => {
  test.each([
    ['file', jsonLines(GRAPH)],
    ['read_graph', { entities: GRAPH.slice(0, 2), relations: GRAPH.slice(2) }],
  ])('its %s gives a note for each entity', (_, file) => {
    expect(read(file)).toMatchObject({
      left_out: { empty: 1 },
      rows: [
        {
          uri: 'server-memory://Payments%20Service',
          tags: ['service'],
          text: `Payments Service (service):\n- ${GRAPH[0].observations.join('\n- ')}`,
        },
        { uri: 'server-memory://张伟', text: '张伟:\n- 张伟 is on call for Payments Service' },
      ],
    });
  });

  test('a broken line takes no other with it', () => {
    const { rows, errors } = read(`{"type":"enti\n${jsonLines(GRAPH)}`);
    expect([rows.length, errors]).toMatchObject([2, [{ line: 1 }]]);
  });
});

const FOREIGN = [mem0Memory('1', 'a'), serviceMemory('a', 'b'), engramExport([]), ...GRAPH];
const KEYS = `memory results data memories content content_hash id state tags metadata observations sessions prompts
  summaries facts files_modified created_at project name entityType from relationType entities`.split(/\s+/);
const { record } = fc.letrec((tie) => ({
  record: fc.dictionary(fc.constantFrom(...KEYS), tie('value'), { maxKeys: 12, size: 'max' }),
  value: fc.oneof({ maxDepth: 1 }, fc.jsonValue({ maxDepth: 1 }), fc.array(tie('record'), { maxLength: 2 })),
}));

test("a file with a row of memhub's own is never another tool's, whatever else it holds", () => {
  holds(
    fc.array(fc.constantFrom(...FOREIGN), { maxLength: 7 }),
    record,
    fc.constantFrom('text', 'Text'),
    (others, row, key) => {
      const rows = [...others, { ...row, [key]: 'mine' }];
      expect([recogniseExport(jsonLines(rows)), recogniseExport(JSON.stringify(rows))]).toEqual([undefined, undefined]);
    },
  );
});

test('whatever the fields hold, each entry is taken or counted', () => {
  holds(fc.array(record, { maxLength: 3 }), (records) => {
    const found = recogniseExport(JSON.stringify(records));
    if (!found) return;
    const { rows, left_out } = read(records);
    expect(Object.values(left_out).reduce((sum, count) => sum + count, rows.length)).toBe(found.entries.length);
  });
});
