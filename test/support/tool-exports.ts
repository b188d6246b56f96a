// Exports in the shapes that other memory tools write. docs/import.md names the versions.
export const jsonLines = (records) => records.map((record) => JSON.stringify(record)).join('\n');

export const engramObservation = (id, content, more) => ({
  id,
  session_id: 's1',
  type: 'bugfix',
  title: `Note ${id}`,
  content,
  project: 'shop',
  scope: 'project',
  revision_count: 1,
  duplicate_count: 1,
  created_at: '2026-02-10 09:30:00',
  updated_at: '2026-02-11 10:00:00',
  ...more,
});

export const engramExport = (observations, more) => ({
  version: '0.1.0',
  exported_at: '2026-03-01 08:00:00',
  sessions: [{ id: 's1', project: 'shop', directory: '', started_at: '2026-02-10 09:00:00' }],
  observations,
  prompts: null,
  ...more,
});

export const claudeMemRow = (id, more) => ({
  id,
  memory_session_id: 'a1',
  project: 'shop',
  prompt_number: 1,
  discovery_tokens: 900,
  created_at: '2026-01-05T12:00:00.000Z',
  created_at_epoch: 1_767_614_400_000,
  ...more,
});

export const mem0Memory = (id, memory, more) => ({
  id,
  memory,
  hash: '5d41402a',
  metadata: null,
  created_at: '2025-07-01T02:00:00.123456-07:00',
  updated_at: null,
  user_id: 'ann',
  ...more,
});

export const serviceMemory = (digit, content, more) => ({
  content,
  content_hash: digit.repeat(64),
  tags: ['deploy'],
  created_at: 1_750_000_000.25,
  updated_at: 1_750_000_060.5,
  memory_type: 'note',
  metadata: {},
  ...more,
});

export const GRAPH = [
  {
    type: 'entity',
    name: 'Payments Service',
    entityType: 'service',
    observations: ['Refund webhooks are retried for 3 days, so handlers need an idempotency key', 'Runs on Fargate'],
  },
  { type: 'entity', name: 'Redis', entityType: 'tool', observations: [] },
  { type: 'relation', from: '张伟', to: 'Payments Service', relationType: 'is_on_call_for' },
];
