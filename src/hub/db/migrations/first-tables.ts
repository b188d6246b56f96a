import { createIndex, createTable, type Migration, OWNED } from './schema-builder.ts';

const SCOPED = { scope: 'text', repo: 'text', branch: 'text' } as const;
// The text comes last, so that reading the other columns never walks its overflow pages.
const CONTENT = {
  version: 'integer',
  updated_at: 'text',
  origin: 'text',
  tags: 'text',
  title: 'text',
  text: 'text',
} as const;

export const firstTables: Migration = {
  oldestReader: '0.1.0',
  async apply(db, textIndex) {
    await createTable(db, 'users', {
      id: 'text',
      name: 'text',
      role: 'text',
      default_kb_id: 'text',
      created_at: 'text',
    });
    await createTable(db, 'api_keys', { ...OWNED, name: 'text', hash: 'text', preview: 'text', revoked_at: 'text?' });
    await createIndex(db, 'api_keys', ['hash'], 'unique');
    await createTable(db, 'knowledge_bases', { ...OWNED, name: 'text', description: 'text', visibility: 'text' });

    await createTable(db, 'memories', {
      ...OWNED,
      ...SCOPED,
      kb_id: 'text',
      uri: 'text',
      text_hash: 'text',
      use_count: 'integer',
      deleted_at: 'text?',
      purged_at: 'text?',
      ...CONTENT,
    });
    await createIndex(db, 'memories', ['uri', 'kb_id', 'repo', 'branch'], 'unique');
    await createIndex(db, 'memories', ['text_hash']);
    await createIndex(db, 'memories', ['updated_at', 'id']);
    await createIndex(db, 'memories', ['repo', 'use_count', 'updated_at']);
    await createTable(db, 'memory_versions', { id: 'text', owner_id: 'text', memory_id: 'text', ...CONTENT });
    await createIndex(db, 'memory_versions', ['memory_id', 'version'], 'unique');
    await createTable(db, 'applied_writes', { ...OWNED, memory_id: 'text', status: 'text' }, ['owner_id', 'id']);
    await createTable(db, 'repo_links', { ...OWNED, repo: 'text', current: 'text' });
    await createIndex(db, 'repo_links', ['repo'], 'unique');
    await createIndex(db, 'repo_links', ['current']);
    await createTable(db, 'checkouts', { ...OWNED, checkout: 'text', checkout_created: 'text', repo: 'text' });
    await createIndex(db, 'checkouts', ['owner_id', 'checkout', 'checkout_created'], 'unique');

    await createTable(db, 'rules', {
      ...OWNED,
      ...SCOPED,
      action: 'text',
      pattern: 'text',
      reason: 'text',
      deleted_at: 'text?',
    });
    await createTable(db, 'activities', { ...OWNED, action: 'text', target_id: 'text?', detail: 'text' });
    await createTable(db, 'recalls', {
      ...OWNED,
      phase: 'text',
      agent: 'text?',
      session_id: 'text?',
      repo: 'text',
      prompt: 'text',
    });
    for (const table of ['activities', 'recalls']) await createIndex(db, table, ['owner_id', 'created_at', 'id']);
    await createTable(
      db,
      'recall_hits',
      { recall_id: 'text', position: 'integer', memory_id: 'text', detail: 'text', used_at: 'text?' },
      ['recall_id', 'position'],
    );
    await createTable(
      db,
      'shown_texts',
      { owner_id: 'text', session_id: 'text', text_hash: 'text', created_at: 'text' },
      ['owner_id', 'session_id', 'text_hash'],
    );

    await createTable(db, 'nodes', {
      ...OWNED,
      node_key: 'text',
      name: 'text',
      platform: 'text',
      version: 'text',
      last_heartbeat_at: 'text',
    });
    await createIndex(db, 'nodes', ['owner_id', 'node_key'], 'unique');
    await createTable(db, 'node_sessions', {
      ...OWNED,
      node_key: 'text',
      last_heartbeat_at: 'text',
      closed_at: 'text?',
    });

    await createTable(db, 'passages', {
      id: 'integer',
      memory_id: 'text',
      kb_id: 'text',
      ...SCOPED,
      start: 'integer',
      end: 'integer',
      length: 'integer',
      title_terms: 'text',
      terms: 'text',
    });
    await createIndex(db, 'passages', ['memory_id']);
    await createTable(db, 'terms', { term: 'text', passages: 'integer' }, ['term']);
    await createTable(db, 'index_totals', { analyser: 'integer', passages: 'integer', length: 'bigint' }, ['analyser']);
    await textIndex.create(db, 'notes');
  },
};
