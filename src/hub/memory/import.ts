import { validate as isUuid } from 'uuid';
import { MemhubError } from '../../protocol/errors.ts';
import type { ImportResult, SaveStatus, TransferRow } from '../../protocol/memories.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { inUtc } from '../../system/time.ts';
import { defaultKbOf, findKb, reachableKbs, readableKbs } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import { ensureKnowledgeBase } from '../accounts/knowledge-bases.ts';
import { giveWay, mapGivingWay } from '../db/give-way.ts';
import type { Content, Row } from '../db/tables.ts';
import { cleanFiles, cleanLabel, cleanTags, cleanText } from '../text/clean.ts';
import { MemoryBatch } from './batch.ts';
import { addStamp } from './links/stated.ts';
import { isAboutTheUser, isNote, titleFrom, uriFrom } from './naming.ts';
import { locate, locateRepo, type Location } from './repos.ts';
import { toCuesColumn } from './rows.ts';
import { type CleanDraft, cleanDraft, keepVersion, saveInto, uriChoices } from './save.ts';
import { type MemoryTx, writeMemories, type Writer } from './transaction.ts';
import { addUsage } from './usage.ts';

type Batch = RouteRequest<'importMemories'>;

interface Incoming {
  index: number;
  draft: CleanDraft;
  history: Content[];
  location: Location;
}

export async function importMemories(writer: Writer, batch: Batch): Promise<ImportResult> {
  const errors: ImportResult['errors'] = [];
  /** A row is refused before it writes anything, so the other rows are still imported. */
  function refuse(index: number, error: unknown): [] {
    if (!(error instanceof MemhubError)) throw error;
    errors.push({ index, message: error.message });
    return [];
  }

  const here = await locate(writer, batch);
  const locations = new Map<string, Location>();
  for (const repo of new Set(batch.rows.map((row) => row.repo)))
    if (repo) locations.set(repo, await locateRepo(writer, repo));
  const read = await mapGivingWay(batch.rows.entries(), ([index, row]): Incoming[] => {
    const { repo, branch = here.branch } = row;
    const location = { ...(repo ? locations.get(repo)! : here), branch };
    try {
      return [{ index, draft: draftOf(row, batch), history: historyOf(row), location }];
    } catch (error) {
      return refuse(index, error);
    }
  });
  const incoming = read.flat();
  const chosenKb = batch.kb === undefined ? undefined : await findKb(writer, batch.kb);

  const unreadable = errors.length;
  const write = async (uncached: MemoryTx): Promise<ImportResult> => {
    errors.length = unreadable;
    const rows = await prefetch(uncached, incoming);
    const tx = { ...uncached, cachedKbs: await reachableKbs(uncached) };
    const counts = { created: 0, updated: 0, unchanged: 0 };
    for (const each of incoming) {
      const { kb: name, kb_description: description } = batch.rows[each.index]!;
      try {
        if (
          name &&
          name !== chosenKb?.name &&
          (await ensureKnowledgeBase(tx, { name, description }, each.draft.id)) === 'created'
        )
          tx.cachedKbs = await reachableKbs(uncached);
        counts[await importRow(rows, tx, { ...each, draft: { ...each.draft } })]++;
      } catch (error) {
        refuse(each.index, error);
      }
      await giveWay(tx.db);
    }
    await rows.write();
    await giveWay(tx.db);
    if (counts.created + counts.updated > 0) await audit(tx, 'memory.imported', null, counts);
    return { ...counts, failed: errors.length, errors: errors.sort((a, b) => a.index - b.index) };
  };
  // A row that names another knowledge base may create it.
  const isOfOne = batch.rows.every(({ kb }) => !kb || kb === chosenKb?.name);
  return writeMemories(writer, write, isOfOne ? [chosenKb?.id ?? defaultKbOf(writer)] : undefined);
}

function draftOf(row: TransferRow, batch: Batch): CleanDraft {
  const ownScope = row.scope ?? (row.repo ? (row.branch ? 'branch' : 'repo') : undefined);
  return cleanDraft({
    ...row,
    // An export leaves out an empty list, so only the history shows that it was cleared.
    cues: row.cues ?? (row.history?.some(({ cues }) => cues) ? [] : undefined),
    files: row.files ?? (row.history?.some(({ files }) => files) ? [] : undefined),
    kb: row.kb ?? batch.kb,
    origin: row.origin ?? 'import',
    scope: ownScope ?? (isAboutTheUser(row.uri ?? '') ? undefined : batch.scope),
    id: row.id && isUuid(row.id) ? row.id.toLowerCase() : undefined,
    created_at: row.created_at && inUtc(row.created_at),
    updated_at: row.updated_at && inUtc(row.updated_at),
  });
}

function historyOf({ history = [], document_format }: TransferRow): Content[] {
  return history.map(({ version, title, text, tags, cues = [], files = [], origin, updated_at }) => ({
    version,
    title: cleanLabel(title),
    text: cleanText(text, document_format),
    tags: cleanTags(tags),
    cues: toCuesColumn(cues),
    files: cleanFiles(files),
    origin: cleanLabel(origin),
    updated_at: inUtc(updated_at),
  }));
}

/** Looks up in bulk what each save would otherwise query by itself. */
async function prefetch({ db }: Actor, incoming: Incoming[]): Promise<MemoryBatch> {
  const rows = new MemoryBatch(db);
  const urisOf = ({ draft: { uri, title, text, scope }, location: { repo = '', project } }: Incoming): string[] =>
    uri ? [uri] : uriChoices(uriFrom(title || titleFrom(text), scope === 'global' ? '' : repo, project));
  await rows.lookUp('uri', incoming.flatMap(urisOf));
  await rows.lookUp(
    'id',
    incoming.flatMap(({ draft }) => draft.id ?? []),
  );
  await rows.lookUp(
    'text_hash',
    incoming.flatMap(({ draft }) => (draft.uri ? [] : draft.text_hash)),
  );
  return rows;
}

async function importRow(rows: MemoryBatch, tx: MemoryTx, { draft, history, location }: Incoming): Promise<SaveStatus> {
  const [stored] = draft.id ? await rows.find('id', draft.id, () => true) : [];
  if (stored && (await hasMovedSince(tx, stored, draft))) return 'unchanged';
  if (stored) draft.id = undefined;
  let saved = await saveInto(rows, tx, draft, location, { isImport: true });
  // If a newer memory here has the same URI, the imported one is kept under a new URI.
  if (draft.id && saved.status === 'unchanged' && saved.row.text_hash !== draft.text_hash)
    saved = await saveInto(rows, tx, { ...draft, uri: undefined }, location, { isImport: true });
  // A, then B, then A again under a later date.
  const { id, created_at, text_hash } = draft;
  if (
    !id &&
    created_at &&
    created_at > saved.row.created_at &&
    text_hash === saved.row.text_hash &&
    saved.status === 'unchanged' &&
    isNote(saved.row) &&
    !saved.row.superseded_by &&
    !saved.row.deleted_at
  )
    await addStamp(tx, saved.row, 'restated', created_at);
  if (saved.status !== 'unchanged')
    for (const revision of history)
      if (revision.version < saved.row.version) await keepVersion(tx, saved.row.id, revision);
  if (draft.usage) {
    await rows.write();
    await addUsage(tx, saved.row, draft.usage);
  }
  return saved.status;
}

/** An export from before a move would put a copy where the memory used to be. */
async function hasMovedSince(actor: Actor, row: Row<'memories'>, { updated_at }: CleanDraft): Promise<boolean> {
  if (!row.moved_at || row.deleted_at || !updated_at || updated_at > row.updated_at) return false;
  return (await readableKbs(actor)).includes(row.kb_id);
}
