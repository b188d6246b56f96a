// A document takes its file's new text or path, and keeps its id, place, tags, cues and any title that it was given.
import { MemhubError } from '../../../protocol/errors.ts';
import type { TransferRow } from '../../../protocol/memories.ts';
import type { RouteOutput, RouteRequest } from '../../../protocol/routes.ts';
import { now } from '../../../system/time.ts';
import { audit } from '../../accounts/audit.ts';
import type { Row } from '../../db/tables.ts';
import { cleanLabel, cleanTags } from '../../text/clean.ts';
import { readDocument } from '../../text/documents/read-document.ts';
import { findMemory } from '../read.ts';
import { contentOf } from '../rows.ts';
import { cleanDraft, keepVersion, revise } from '../save.ts';
import { type MemoryTx, writeMemories, type Writer } from '../transaction.ts';

export function followFile(
  writer: Writer,
  { id, version, ...file }: RouteRequest<'followFile'>,
): Promise<RouteOutput<'followFile'>> {
  return writeMemories(writer, async (tx) => {
    const stored = await findMemory(tx, { ref: id }, 'live');
    if (stored.version !== version || !stored.source_sha256 || stored.superseded_by)
      throw new MemhubError('conflict', `${stored.uri} has changed since it was listed, or was not read from a file.`);
    const { text, title, tags, uri, ...draft } = cleanDraft(draftOf(stored, file));
    const content = { ...contentOf(stored), version: version + 1, updated_at: now() };
    let { row, status } = await revise(
      tx,
      stored,
      { ...content, text, title: title || stored.title, tags: cleanTags(tags ?? []) },
      { document_format: draft.document_format, source_sha256: file.source_sha256 },
    );
    if (uri && uri !== row.uri && !(await isTaken(tx, { ...row, uri }))) {
      // A sync goes by versions, so a rename alone makes one too.
      const renamed = { uri, version: content.version, updated_at: content.updated_at };
      await keepVersion(tx, id, stored);
      await tx.db.updateTable('memories').set(renamed).where('id', '=', id).execute();
      [row, status] = [{ ...row, ...renamed }, 'updated'];
      await tx.index.remove(id);
      await tx.index.add(row);
    }
    if (status !== 'unchanged') await audit(tx, 'document.ingested', null, { saved: [id], forgotten: [] });
    return { status, version: row.version, uri: row.uri };
  });
}

function draftOf(stored: Row<'memories'>, file: Omit<RouteRequest<'followFile'>, 'id' | 'version'>): TransferRow {
  const { uri = stored.uri, text, source_sha256 } = file;
  const was = stored.document_format ?? file.format;
  // It may have been ingested in another format than its name implies. HTML is stored as Markdown.
  const format = uri !== stored.uri || (file.format === 'html' && was === 'markdown') ? file.format : was;
  const { draft } = readDocument({ uri, text, format, source_sha256, tags: JSON.parse(stored.tags) });
  // Front matter and HTML give a title that is not in the stored text.
  const isTitledByFile = draft.title !== impliedTitle({ ...draft, format: draft.document_format! });
  const before = impliedTitle({ uri: stored.uri, text: stored.text, format: was, source_sha256 });
  return isTitledByFile || cleanLabel(before ?? '') === stored.title ? draft : { ...draft, title: stored.title };
}

/** From the first heading, or else the file's name. */
function impliedTitle(document: Parameters<typeof readDocument>[0]): string | undefined {
  return readDocument({ ...document, title: undefined }).draft.title;
}

async function isTaken({ db }: MemoryTx, { uri, kb_id, repo, branch }: Row<'memories'>): Promise<boolean> {
  const other = db.selectFrom('memories').select('id');
  return Boolean(await other.where((where) => where.and({ uri, kb_id, repo, branch })).executeTakeFirst());
}
