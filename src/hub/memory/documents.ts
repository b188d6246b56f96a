// A document is a memory with a format. These routes save and list them by the batch.
import { sql } from 'kysely';
import type { IngestedFile, IngestReply } from '../../protocol/documents.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { Page } from '../../protocol/fields.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { readableKbs } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import { giveWay } from '../db/give-way.ts';
import { mapPage, newestFirst } from '../db/paging.ts';
import type { Row } from '../db/tables.ts';
import { readDocument } from '../text/documents/read-document.ts';
import { requireMayPublish } from './approval.ts';
import { markForgotten } from './forget.ts';
import { extractPendingEntities } from './index/entities.ts';
import { isUnder } from './read.ts';
import { locate } from './repos.ts';
import { labelOf, SUMMARY_COLUMNS, toSummary } from './rows.ts';
import { namespaceFor, saveMemory } from './save.ts';
import { isSavedInTime } from './scopes.ts';
import { type MemoryTx, writeMemories, type Writer } from './transaction.ts';

export async function ingest(writer: Writer, batch: RouteRequest<'ingest'>): Promise<IngestReply> {
  const { scope, kb } = batch;
  const location = await locate(writer, batch);
  const { kb_id } = await namespaceFor(writer, location, scope, kb);
  if (batch.by_agent) await requireMayPublish(writer, location, kb_id);
  const write = async (tx: MemoryTx): Promise<IngestReply & { saved: string[] }> => {
    const results: IngestReply['results'] = [];
    const saved: string[] = [];
    for (const document of batch.documents) {
      try {
        const { draft, note } = readDocument({ origin: 'ingest', ...document, scope, kb });
        await giveWay(tx.db);
        const { row, status } = await saveMemory(tx, draft, location);
        results.push({
          status,
          reason: note ?? (status === 'created' ? await warnOfCopy(tx, row) : undefined),
        });
        if (status !== 'unchanged') saved.push(row.id);
      } catch (error) {
        // A document is refused before it writes anything, so the others are still saved.
        if (!(error instanceof MemhubError)) throw error;
        results.push({ status: 'failed', reason: error.message });
      }
    }
    const gone = await tx.db
      .selectFrom('memories')
      .select('id')
      .where('id', 'in', ['', ...batch.forget])
      .where('kb_id', '=', kb_id)
      .where('deleted_at', 'is', null)
      .execute();
    for (const { id } of gone) await markForgotten(tx, id).then(() => giveWay(tx.db));
    if (saved.length + gone.length > 0)
      await audit(tx, 'document.ingested', null, { saved, forgotten: gone.map(({ id }) => id) });
    return { results, forgotten: gone.length, saved };
  };
  const reply = await writeMemories(writer, write, [kb_id]);
  // The caller of an ingest waits anyway, so entities are extracted now and not at the first query.
  await extractPendingEntities(writer.db, reply.saved);
  return { results: reply.results, forgotten: reply.forgotten };
}

/** Warns of a copy in another knowledge base: it would go stale when the file changes, and both would be found. */
async function warnOfCopy(actor: Actor, { uri, repo, branch, kb_id }: Row<'memories'>): Promise<string | undefined> {
  const other = await actor.db
    .selectFrom('memories')
    .innerJoin('knowledge_bases', 'knowledge_bases.id', 'memories.kb_id')
    .select('name')
    .where((where) => where.and({ uri, repo, branch }))
    .where('kb_id', 'in', await readableKbs(actor))
    .where('kb_id', '!=', kb_id)
    .where('deleted_at', 'is', null)
    .executeTakeFirst();
  return other && `The knowledge base "${other.name}" has it too; \`memhub forget\` with that --kb drops that copy.`;
}

export async function listIngested(actor: Actor, request: RouteRequest<'listIngested'>): Promise<Page<IngestedFile>> {
  const { kb_id, repos, branch, until } = await namespaceFor(
    actor,
    await locate(actor, request),
    request.scope,
    request.kb,
  );
  const files = actor.db
    .selectFrom('memories')
    .select(['id', 'uri', 'title', 'tags', 'source_sha256', 'created_at'])
    .where(isUnder(request.prefix))
    .where((where) => where.and({ kb_id, branch }))
    // As an expression, or the planner would read the whole repository by its index.
    .where(sql`repo || ''`, 'in', repos)
    .where(isSavedInTime({ until }, 'memories'))
    .where('deleted_at', 'is', null)
    .where('source_sha256', 'is not', null);
  return mapPage(await newestFirst(files, 'created_at', request), (row) => ({
    ...labelOf(row),
    tags: JSON.parse(row.tags),
    source_sha256: row.source_sha256!,
  }));
}

export async function listDocuments(
  actor: Actor,
  request: RouteRequest<'listDocuments'>,
): Promise<RouteOutput<'listDocuments'>> {
  const documents = actor.db
    .selectFrom('memories')
    .select(SUMMARY_COLUMNS)
    .where('kb_id', 'in', await readableKbs(actor, request.kb))
    .where('document_format', 'is not', null)
    .where('deleted_at', 'is', null);
  return mapPage(await newestFirst(documents, 'updated_at', request), toSummary);
}
