// doobidoo/mcp-memory-service: scripts/sync/export_memories.py, its dashboard's export, and its backup of ChromaDB.
import type { Table } from '../../../system/config-files/format.ts';
import { sha256 } from '../../../system/hash.ts';
import { type Entry, listOf, tableOf, tablesOf, textOf, type Tool } from '../tool.ts';

const PROJECT_TAG = /^proj(?:ect)?:/;

export const mcpMemoryService: Tool = {
  name: 'mcp-memory-service',
  database: {
    mark: /sqlite_vec\.db$|\bmemory_embeddings\b/,
    howToExport:
      'Export from its dashboard, or in its checkout run `python scripts/sync/export_memories.py --output memories.json`',
  },
  recognises: (record) =>
    'export_metadata' in record ||
    ('total_memories' in record && 'memories' in record) ||
    memoriesIn(record).some((memory) => 'content' in memory && 'content_hash' in memory),
  read: (records) => records.flatMap(memoriesIn).map(entryOf),
};

function memoriesIn(record: Table): Table[] {
  return 'memories' in record ? tablesOf(record.memories) : [record];
}

function entryOf(memory: Table): Entry {
  const metadata = tableOf(memory.metadata);
  // ChromaDB kept everything but the text in the metadata.
  const field = (name: string): unknown => memory[name] ?? metadata[name];
  const text = textOf(memory.content ?? memory.document);
  const type = textOf(field('memory_type') ?? metadata.type);
  const tags = listOf(field('tags') ?? metadata.tags_str);
  if (field('deleted_at')) return 'deleted';
  if (field('superseded_by')) return 'superseded';
  if (type === 'session') return 'session_logs';
  // Its consolidation's links between memories, and lists of their words.
  if (metadata.source_memory_hashes || metadata.compression_ratio) return 'derived';
  const project =
    metadata.project ?? tableOf(metadata.project_context).name ?? tags.find((tag) => PROJECT_TAG.test(tag));
  return {
    id: (textOf(field('content_hash') ?? memory.id) || sha256(text)).replace(/^([\da-f]{16})[\da-f]{48}$/, '$1'),
    text,
    tags: [...tags.filter((tag) => tag !== 'untagged'), type],
    created: field('created_at') ?? field('created_at_iso') ?? field('timestamp'),
    updated: field('updated_at') ?? field('updated_at_iso'),
    project: textOf(project).replace(PROJECT_TAG, ''),
  };
}
