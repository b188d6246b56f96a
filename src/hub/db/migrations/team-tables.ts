import { addColumns, createIndex, createTable, type Migration, OWNED } from './schema-builder.ts';

/** An older hub can go on with the store: it shares nothing, and accepts no session and no limited key. */
export const teamTables: Migration = {
  oldestReader: '0.1.0',
  async apply(db) {
    await addColumns(db, 'users', { password_hash: null, removed_at: null });
    await addColumns(db, 'api_keys', { kb_id: null, expires_at: null });
    await addColumns(db, 'knowledge_bases', { team_role: 'reader' });
    await createTable(db, 'members', { kb_id: 'text', user_id: 'text', role: 'text', created_at: 'text' }, [
      'user_id',
      'kb_id',
    ]);
    await createTable(db, 'own_repo_links', { ...OWNED, repo: 'text', current: 'text' });
    await createIndex(db, 'own_repo_links', ['owner_id', 'repo'], 'unique');
    await createTable(
      db,
      'tickets',
      {
        hash: 'text',
        purpose: 'text',
        user_id: 'text?',
        user_code: 'text?',
        detail: 'text',
        created_at: 'text',
        expires_at: 'text',
      },
      ['hash'],
    );
    await createTable(db, 'attempts', { id: 'text', subject: 'text', expires_at: 'text' }, ['subject', 'id']);
  },
};
