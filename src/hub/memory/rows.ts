// Between database rows and what the API shows.
import { fitCues } from '../../protocol/cues.ts';
import type { Memory, MemoryLabel, Revision } from '../../protocol/memories.ts';
import type { Content, Row } from '../db/tables.ts';

// prettier-ignore
export const SUMMARY_COLUMNS = [
  'id', 'uri', 'title', 'tags', 'cues', 'origin', 'scope', 'repo', 'branch', 'kb_id', 'version', 'created_at', 'updated_at', 'deleted_at',
  'document_format', 'source_sha256', 'superseded_by', 'files', 'package', 'pinned_at',
] as const;

export function toMemory(row: Row<'memories'>): Memory {
  const { id, uri, title, ...rest } = toSummary(row);
  return { id, uri, title, text: row.text, ...rest };
}

export function toSummary(row: Pick<Row<'memories'>, (typeof SUMMARY_COLUMNS)[number]>): Omit<Memory, 'text'> {
  const { origin, scope, kb_id, version, created_at, updated_at, deleted_at } = row;
  return {
    ...labelOf(row),
    tags: JSON.parse(row.tags),
    cues: JSON.parse(row.cues),
    files: JSON.parse(row.files),
    pinned: row.pinned_at !== null,
    origin,
    scope,
    repo: row.repo || null,
    branch: scope === 'branch' ? row.branch : null,
    kb_id,
    version,
    created_at,
    updated_at,
    deleted_at,
    ...(row.package && { package: row.package }),
    ...(row.document_format && { document_format: row.document_format }),
    ...(row.source_sha256 && { source_sha256: row.source_sha256 }),
    ...(row.superseded_by && { superseded_by: row.superseded_by }),
  };
}

export function labelOf({ id, uri, title }: MemoryLabel): MemoryLabel {
  return { id, uri, title };
}

export function contentOf({ version, title, text, tags, cues, files, origin, updated_at }: Content): Content {
  return { version, title, text, tags, cues, files, origin, updated_at };
}

export function toRevision(row: Content): Revision {
  const { cues: _cues, files: _files, ...content } = contentOf(row);
  return { ...content, tags: JSON.parse(row.tags), ...listsIfAny(row) };
}

/** Exports and sync states leave out an empty list, so those of a memory without one are the same from every hub. */
export function listsIfAny({ cues, files }: Content): Pick<Revision, 'cues' | 'files'> {
  return { ...(cues !== '[]' && { cues: JSON.parse(cues) }), ...(files !== '[]' && { files: JSON.parse(files) }) };
}

export function toCuesColumn(cues: string[]): string {
  return JSON.stringify(fitCues(cues).cues);
}
