import { sessionIndexOf } from '../text-index.ts';
import { addColumns, createIndex, createTable, type Migration, OWNED } from './schema-builder.ts';

/** An older hub can go on with the store, and leaves these tables alone. */
export const historyTables: Migration = {
  oldestReader: '0.1.0',
  async apply(db) {
    await createTable(db, 'past_sessions', {
      ...OWNED,
      number: 'integer',
      agent: 'text',
      session_id: 'text',
      repo: 'text',
      branch: 'text',
      ended_at: 'text',
      turns: 'integer',
      learnt_turns: 'integer',
      passages: 'integer',
      pending: 'text?',
      cwd: 'text',
      resume: 'text',
      title: 'text',
    });
    await createIndex(db, 'past_sessions', ['number'], 'unique');
    await createIndex(db, 'past_sessions', ['owner_id', 'repo', 'ended_at', 'number', 'passages']);
    await createIndex(db, 'past_sessions', ['pending', 'ended_at']);
    await createTable(db, 'past_files', { session: 'integer', path: 'text', edited: 'integer' }, ['session', 'path']);
    await createTable(db, 'past_passages', {
      id: 'integer',
      turn: 'integer',
      at: 'text',
      kind: 'text',
      hash: 'text',
      text: 'text',
    });
    await createTable(db, 'past_vectors', { id: 'integer', seq: 'bigint', vector: 'text' });
    await createIndex(db, 'past_vectors', ['seq']);
    await createTable(db, 'past_terms', { term: 'text', passages: 'integer' }, ['term']);
    await sessionIndexOf(db).create(db);

    await addColumns(db, 'proposals', { lesson: null });
  },
};
