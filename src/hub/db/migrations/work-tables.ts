import { sql } from 'kysely';
import { addColumns, createIndex, createTable, type Migration } from './schema-builder.ts';

/** An older hub can go on with the store: it leaves the new columns as they are, and anchors go with their passages. */
export const workTables: Migration = {
  oldestReader: '0.1.0',
  async apply(db) {
    for (const table of ['memories', 'memory_versions']) await addColumns(db, table, { files: '[]' });
    await addColumns(db, 'memories', { package: '', pinned_at: null, unpinned_at: null, moved_at: null });
    // Partial, so that most saves write to neither.
    await sql`create index memories_pinned on memories (pinned_at) where pinned_at is not null`.execute(db);
    await sql`create index memories_in_packages on memories (package, updated_at) where package != ''`.execute(db);
    await createTable(db, 'departures', { memory_id: 'text', kb_id: 'text', left_at: 'text' }, ['memory_id', 'kb_id']);
    await createTable(
      db,
      'anchors',
      { passage_id: 'passage', kind: 'text', name: 'text', key: 'text', weight: 'integer' },
      ['passage_id', 'kind', 'name'],
    );
    await createIndex(db, 'anchors', ['key']);

    await createTable(
      db,
      'note_links',
      {
        older_passage: 'passage',
        newer_passage: 'passage',
        older_id: 'text',
        newer_id: 'text',
        relation: 'text',
        announced: 'integer',
        similarity: 'integer',
      },
      ['older_passage', 'newer_passage'],
    );
    for (const column of ['newer_passage', 'older_id', 'newer_id']) await createIndex(db, 'note_links', [column]);
    await createTable(db, 'uncompared_passages', { passage_id: 'passage' }, ['passage_id']);
    const notes = db.selectFrom('passages').select('id').where('lane', '=', 'notes');
    await db.insertInto('uncompared_passages').columns(['passage_id']).expression(notes).execute();
    await createTable(
      db,
      'stale_names',
      {
        passage_id: 'passage',
        owner_id: 'text',
        repo: 'text',
        checkout: 'text',
        branch: 'text',
        is_default: 'integer',
        name: 'text',
        moved_to: 'text',
        moved_key: 'text',
        created_at: 'text',
      },
      [],
    );
    await createIndex(db, 'stale_names', ['passage_id']);
    await createIndex(db, 'stale_names', ['moved_key']);
  },
};
