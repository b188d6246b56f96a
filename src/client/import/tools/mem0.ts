// mem0ai/mem0 has no one export. These are `get_all()` of its libraries and servers, `mem0 list -o json`, the file of
// its migration script, and both files of an OpenMemory backup.
import { isTable, type Table } from '../../../system/config-files/format.ts';
import { fingerprint } from '../../../system/hash.ts';
import { withCanonicalKeys } from '../../json-file.ts';
import { allAs, type Entry, listOf, tableOf, tablesOf, textOf, type Tool } from '../tool.ts';

const LISTS = ['results', 'data', 'records', 'memories'];
/** How its plugin for coding agents pins. */
const PINNED = /^\[PINNED\]\s*/;
const SESSION_LOG = /^(session_state|compact_summary)$/;

export const mem0: Tool = {
  name: 'mem0',
  database: {
    mark: /\bold_memory\b|[/\\](openmemory|vector_store)\.db$/,
    howToExport: 'Save what `get_all()` returns as JSON, or run `mem0 list -o json > mem0.json`',
  },
  recognises: (record) =>
    memoriesIn(record).some(isMemory) || 'export_meta' in record || (Array.isArray(record.results) && isEmpty(record)),
  read(records) {
    const memories = records.flatMap((record) => memoriesIn(record).map((memory) => withContext(memory, record)));
    const hasSeveralUsers = new Set(memories.map(({ user_id }) => user_id).filter(Boolean)).size > 1;
    return [
      ...memories.map((memory) => entryOf(memory, hasSeveralUsers)),
      ...records.flatMap(({ relations }) => allAs('derived', relations)),
    ];
  },
};

function memoriesIn(record: Table): Table[] {
  const list = LISTS.map((key) => record[key]).find(Array.isArray);
  return list ? tablesOf(list) : [record];
}

function isEmpty(record: Table): boolean {
  return memoriesIn(record).length === 0;
}

function isMemory(record: Table): boolean {
  return typeof record.memory === 'string' || ['id', 'content', 'state'].every((key) => key in record);
}

/** Adds what only the file around a memory says. */
function withContext(memory: Table, { scope, categories }: Table): Table {
  // The TypeScript libraries write camelCase.
  const own = withCanonicalKeys(memory);
  if (!('category_ids' in own)) return { app_id: isTable(scope) ? scope.app_id : undefined, ...own };
  const ids = listOf(own.category_ids);
  const names = tablesOf(categories).flatMap(({ id, name }) => (ids.includes(textOf(id)) ? [name] : []));
  // OpenMemory's apps are clients, such as Cursor, and no projects.
  return { ...own, app_id: undefined, categories: names };
}

function entryOf(memory: Table, hasSeveralUsers: boolean): Entry {
  const metadata = tableOf(memory.metadata);
  const state = memory.state ?? memory.lifecycle_state;
  const lastDay = textOf(memory.expiration_date ?? metadata.expiration_date).slice(0, 10);
  if (state === 'deleted' || memory.deleted_at) return 'deleted';
  if (state === 'archived' || state === 'paused') return 'archived';
  if (memory.replaced_by) return 'superseded';
  if (lastDay && lastDay < new Date().toISOString().slice(0, 10)) return 'expired';
  if (SESSION_LOG.test(textOf(metadata.type))) return 'session_logs';
  const written = textOf(memory.memory ?? memory.content);
  const user = hasSeveralUsers && memory.user_id ? `user:${textOf(memory.user_id)}` : '';
  return {
    id: textOf(memory.id) || fingerprint(written),
    text: written.replace(PINNED, ''),
    tags: [textOf(metadata.type), ...listOf(memory.categories), ...listOf(metadata.tags), user],
    files: listOf(metadata.files),
    // Not `metadata.pinned`, which stays when the plugin unpins.
    pinned: PINNED.test(written),
    created: memory.created_at,
    updated: memory.updated_at,
    project: textOf(memory.app_id ?? metadata.project_id ?? metadata.project),
  };
}
