import { sql } from 'kysely';
import { isPostgres } from '../database.ts';
import type { Db } from '../tables.ts';
import { addColumns, createIndex, createTable, type Migration, OWNED } from './schema-builder.ts';

/** All that a sync compares. A use count is not among them, or each opened note would wake a whole team. */
const SYNCED =
  'kb_id, uri, version, updated_at, deleted_at, purged_at, superseded_by, document_format, source_sha256, pinned_at, unpinned_at, moved_at';

/** Triggers record the changes, so that no way to write a memory can miss them, nor can an older hub. */
export const followingTables: Migration = {
  oldestReader: '0.1.0',
  async apply(db) {
    await createTable(db, 'kb_clocks', { kb_id: 'text', seq: 'bigint', run: 'text', earlier_runs: 'text' }, ['kb_id']);
    await createTable(db, 'kb_changes', { kb_id: 'text', memory_id: 'text', seq: 'bigint' }, ['kb_id', 'memory_id']);
    await createIndex(db, 'kb_changes', ['kb_id', 'seq']);
    await createTable(db, 'pending_counts', { counts: 'text' }, []);
    // SQLite's planner has no statistics, and would prefer this index to better ones.
    if (isPostgres(db)) await createIndex(db, 'memories', ['kb_id', 'id']);
    await addColumns(db, 'knowledge_bases', { team_copy: null });
    await addColumns(db, 'rules', { team: null });
    await createTable(db, 'default_kbs', { owner_id: 'text', repo: 'text', kb_id: 'text' }, ['owner_id', 'repo']);
    const folder = { owner_id: 'text', id: 'text', root: 'text', state: 'text', seen_at: 'text' } as const;
    await createTable(db, 'git_folders', folder, ['owner_id', 'id']);
    await createTable(db, 'git_files', { owner_id: 'text', folder_id: 'text', hash: 'text', memory_id: 'text' }, []);
    for (const column of ['folder_id', 'hash', 'memory_id']) await createIndex(db, 'git_files', [column, 'owner_id']);
    await addColumns(db, 'users', { disabled_at: null });

    await addRecallTables(db);

    await createTrigger(db, 'memory_added', 'insert on memories', recordChange('new'));
    await createTrigger(db, 'memory_changed', `update of ${SYNCED} on memories`, recordChange('new'));
    await createTrigger(db, 'memory_left', 'update of kb_id on memories', recordChange('old'));
    const tick = `update kb_clocks set seq = seq + 1 where kb_id = '';`;
    for (const table of ['knowledge_bases', 'members', 'rules'])
      for (const event of ['insert', 'update', 'delete'])
        await createTrigger(db, `${table}_${event}`, `${event} on ${table}`, tick);
    await createTrigger(db, 'users_update', 'update of name, role, disabled_at, removed_at on users', tick);
    await createTrigger(db, 'api_keys_update', 'update of revoked_at, hash on api_keys', tick);
  },
};

async function addRecallTables(db: Db): Promise<void> {
  await addColumns(db, 'recalls', { subject_key: null, branch: null });
  await addColumns(db, 'users', { corrected_at: null });
  await createTable(db, 'corrections', {
    ...OWNED,
    memory_id: 'text',
    start: 'integer',
    signal: 'text',
    phase: 'text',
    repo: 'text',
    keys: 'text',
    words: 'text',
    vector: 'text',
    recall_id: 'text?',
    session_id: 'text?',
  });
  await createIndex(db, 'corrections', ['owner_id']);
  await createIndex(db, 'corrections', ['memory_id']);
  const unmark = `update users set corrected_at = null
    where id = old.owner_id and not exists (select 1 from corrections where owner_id = old.owner_id);`;
  await createTrigger(db, 'correction_dropped', 'delete on corrections', unmark);
  const place = { agent: 'text', repo: 'text', branch: 'text' } as const;
  await createTable(db, 'session_starts', { ...OWNED, ...place, sent: 'text' });
  await createIndex(db, 'session_starts', ['owner_id']);
}

/** The clock's row stays locked until the commit, so a knowledge base's changes become visible in the order of `seq`. */
function recordChange(row: 'old' | 'new'): string {
  return `update kb_clocks set seq = seq + 1 where kb_id = ${row}.kb_id;
    insert into kb_changes (kb_id, memory_id, seq) select kb_id, ${row}.id, seq from kb_clocks where kb_id = ${row}.kb_id
      on conflict (kb_id, memory_id) do update set seq = excluded.seq;`;
}

async function createTrigger(db: Db, name: string, event: string, body: string): Promise<void> {
  const head = `create trigger ${name} after ${event} for each row`;
  const statements = isPostgres(db)
    ? [
        `create function ${name}() returns trigger language plpgsql as $$ begin ${body} return null; end $$`,
        `${head} execute function ${name}()`,
      ]
    : [`${head} begin ${body} end`];
  for (const statement of statements) await sql.raw(statement).execute(db);
}
