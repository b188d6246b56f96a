import { addColumns, createIndex, createTable, type Migration, OWNED } from './schema-builder.ts';

/** An older hub can go on with the store: it indexes it afresh, and takes documents and retired memories for notes. */
export const knowledgeTables: Migration = {
  oldestReader: '0.1.0',
  async apply(db, textIndex) {
    await addColumns(db, 'memories', { document_format: null, source_sha256: null, superseded_by: null });
    await createIndex(db, 'memories', ['document_format', 'repo', 'use_count', 'updated_at']);
    await addColumns(db, 'recalls', { gap: null });
    await createIndex(db, 'recall_hits', ['memory_id']);
    await createTable(db, 'feedback', { ...OWNED, memory_id: 'text', votes: 'integer' });
    await createIndex(db, 'feedback', ['memory_id', 'owner_id'], 'unique');
    await createTable(db, 'reviews', { ...OWNED, memory_id: 'text', due: 'text', card: 'text' });
    await createIndex(db, 'reviews', ['memory_id', 'owner_id'], 'unique');

    await addColumns(db, 'passages', { lane: 'notes', heading: '' });
    await createTable(db, 'document_terms', { term: 'text', passages: 'integer' }, ['term']);
    await createTable(db, 'document_totals', { passages: 'integer', length: 'bigint' }, []);
    await textIndex.create(db, 'documents');

    await createTable(db, 'unlinked_passages', { passage_id: 'passage' }, ['passage_id']);
    await createTable(
      db,
      'mentions',
      { passage_id: 'passage', key: 'text', name: 'text', type: 'text', mode: 'text' },
      ['passage_id', 'key'],
    );
    await createIndex(db, 'mentions', ['key']);
    await createTable(
      db,
      'relations',
      { passage_id: 'passage', from_key: 'text', type: 'text', to_key: 'text', evidence: 'text', mode: 'text' },
      ['passage_id', 'from_key', 'type', 'to_key'],
    );
    for (const end of ['from_key', 'to_key']) await createIndex(db, 'relations', [end]);
    await createTable(db, 'model_results', { passage_id: 'passage', task: 'text', model: 'text', vector: 'text' }, [
      'passage_id',
      'task',
    ]);

    await createTable(
      db,
      'observation_settings',
      {
        owner_id: 'text',
        capture_mode: 'text',
        consolidation_scheduler: 'text',
        promotion_mode: 'text',
        last_run_at: 'text?',
      },
      ['owner_id'],
    );
    const seenIn = { repo: 'text', project: 'text?', session_id: 'text' } as const;
    await createTable(db, 'observations', {
      ...OWNED,
      ...seenIn,
      kind: 'text',
      agent: 'text?',
      exit_code: 'integer?',
      signature: 'text',
      consolidated: 'integer',
      command: 'text?',
      output: 'text',
    });
    for (const column of ['session_id', 'signature', 'consolidated', 'created_at'])
      await createIndex(db, 'observations', ['owner_id', column]);
    await createTable(db, 'proposals', {
      ...OWNED,
      ...seenIn,
      signature: 'text',
      reason: 'text',
      status: 'text',
      memory_id: 'text?',
      title: 'text',
      text: 'text',
    });
    await createIndex(db, 'proposals', ['owner_id', 'signature'], 'unique');

    // The second analyser gives a note the terms that the first did, so a large store need not wait for a new index.
    await db.updateTable('index_totals').set({ analyser: 2 }).where('analyser', '=', 1).execute();
    await db.insertInto('document_totals').values({ passages: 0, length: 0 }).execute();
    await db
      .insertInto('unlinked_passages')
      .columns(['passage_id'])
      .expression(db.selectFrom('passages').select('id'))
      .execute();
  },
};
