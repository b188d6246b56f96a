// Between database rows and what the API shows.
import type { Memory, Revision } from '../../protocol/memories.ts';
import type { Content, Row } from '../db/tables.ts';

export function toMemory(row: Row<'memories'>): Memory {
  const { id, uri, title, text, origin, scope, kb_id, version, created_at, updated_at, deleted_at } = row;
  const [tags, repo, branch] = [JSON.parse(row.tags), row.repo || null, row.branch || null];
  return {
    id,
    uri,
    title,
    text,
    tags,
    origin,
    scope,
    repo,
    branch,
    kb_id,
    version,
    created_at,
    updated_at,
    deleted_at,
  };
}

export function contentOf({ version, title, text, tags, origin, updated_at }: Content): Content {
  return { version, title, text, tags, origin, updated_at };
}

export function toRevision(row: Content): Revision {
  return { ...contentOf(row), tags: JSON.parse(row.tags) };
}
