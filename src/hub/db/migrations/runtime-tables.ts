import { addColumns, createIndex, createTable, type Migration, OWNED } from './schema-builder.ts';

/** An older hub can go on with the store: it runs no tasks and no event rules, and knows no gateway key. */
export const runtimeTables: Migration = {
  oldestReader: '0.1.0',
  async apply(db) {
    await addColumns(db, 'nodes', { machine: null });
    await createTable(db, 'tasks', {
      ...OWNED,
      status: 'text',
      agent: 'text',
      node_key: 'text',
      machine: 'text',
      timeout_s: 'integer',
      rule_id: 'text?',
      started_at: 'text?',
      cancelled_at: 'text?',
      ended_at: 'text?',
      progress: 'text',
      cwd: 'text',
      prompt: 'text',
      answer: 'text?',
      reason: 'text?',
    });
    await createIndex(db, 'tasks', ['owner_id', 'created_at']);
    await createIndex(db, 'tasks', ['status', 'owner_id', 'machine']);
    await createTable(db, 'task_output', { task_id: 'text', seq: 'integer', text: 'text' }, ['task_id', 'seq']);

    await createTable(db, 'event_rules', {
      ...OWNED,
      scope: 'text',
      repo: 'text',
      branch: 'text',
      event: 'text',
      pattern: 'text',
      reason: 'text',
      url: 'text?',
      secret: 'text?',
      prompt: 'text?',
      agent: 'text?',
      timeout_s: 'integer?',
      deleted_at: 'text?',
    });
    await createIndex(db, 'event_rules', ['owner_id', 'event']);
    await createTable(db, 'deliveries', {
      ...OWNED,
      rule_id: 'text',
      status: 'text',
      attempts: 'integer',
      next_attempt_at: 'text?',
      error: 'text?',
      body: 'text',
    });
    await createIndex(db, 'deliveries', ['next_attempt_at']);
    await createIndex(db, 'deliveries', ['owner_id', 'created_at']);

    await createTable(db, 'connections', {
      ...OWNED,
      connector: 'text',
      account: 'text',
      status: 'text',
      synced_at: 'text?',
      updated_at: 'text',
      error: 'text?',
      cursor: 'text',
    });
    await createIndex(db, 'connections', ['owner_id', 'connector', 'account'], 'unique');

    await addColumns(db, 'api_keys', { access: 'full' });
    await createTable(db, 'llm_calls', {
      ...OWNED,
      key_id: 'text',
      path: 'text',
      model: 'text?',
      status: 'integer?',
      outcome: 'text',
      input_tokens: 'integer?',
      cached_tokens: 'integer?',
      output_tokens: 'integer?',
      duration_ms: 'integer',
    });
    await createIndex(db, 'llm_calls', ['owner_id', 'created_at']);
  },
};
