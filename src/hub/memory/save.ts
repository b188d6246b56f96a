import { v7 as newId } from 'uuid';
import type { Scope } from '../../protocol/fields.ts';
import type { SaveStatus, TransferRow } from '../../protocol/memories.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { HANDOFF_URI } from '../../protocol/uris.ts';
import { justAfter, now } from '../../system/time.ts';
import { requireWritable, writableKb } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { giveWay, runGivingWay } from '../db/give-way.ts';
import type { Scoped } from '../db/columns.ts';
import type { Content, Row } from '../db/tables.ts';
import { cleanFiles, cleanLabel, cleanTags, cleanText, cleanTextInSteps, hashText } from '../text/clean.ts';
import { MemoryBatch, type Placed } from './batch.ts';
import { canonicalUri, hasOwnTitle, isAboutTheUser, titleFrom, uriFrom } from './naming.ts';
import { type PinColumns, pinColumns, refusePinnedDocument } from './pins.ts';
import { isInRepos, type Location } from './repos.ts';
import { contentOf, toCuesColumn } from './rows.ts';
import { scopeAt } from './scopes.ts';
import type { MemoryTx } from './transaction.ts';

export interface Saved {
  row: Row<'memories'>;
  status: SaveStatus;
  /** The save took its pin away. */
  isUnpinned?: boolean;
}

/** What a memory has beside its versions. */
type Extras = Pick<Row<'memories'>, 'document_format' | 'source_sha256' | 'superseded_by'> & PinColumns;

/** One scope of one knowledge base. A URI is unique within it. */
interface Namespace extends Scoped, Pick<Location, 'repos' | 'until'> {
  kb_id: string;
}

export async function namespaceFor(actor: Actor, location: Location, wanted?: Scope, kb?: string): Promise<Namespace> {
  const { scope, repo, branch } = scopeAt(location, wanted);
  const repos = repo ? location.repos.filter((each) => !location.shared?.includes(each)) : [''];
  return { scope, repo, branch, kb_id: await writableKb(actor, kb), repos, until: location.until };
}

/** A draft as it may be stored. */
export interface CleanDraft extends TransferRow {
  /** Empty if it was given none. */
  title: string;
  text_hash: string;
}

export function cleanDraft(draft: TransferRow, text = cleanText(draft.text, draft.document_format)): CleanDraft {
  const uri = draft.uri && canonicalUri(maskSecrets(draft.uri));
  const scope = draft.scope ?? (uri && isAboutTheUser(uri) ? 'global' : undefined);
  return { ...draft, text, title: cleanLabel(draft.title ?? ''), uri, scope, text_hash: hashText(text) };
}

/** Creates a memory or gives it a new version. Saving a superseded memory makes it current again. */
export async function saveMemory(tx: MemoryTx, draft: TransferRow, location: Location): Promise<Saved> {
  const rows = new MemoryBatch(tx.db);
  const text = await runGivingWay(cleanTextInSteps(draft.text, draft.document_format), tx.db);
  const saved = await saveInto(rows, tx, cleanDraft(draft, text), location, { isImport: false });
  await rows.write();
  await giveWay(tx.db);
  return saved;
}

/** In an import, a draft may bring its own id, version and times, and equal texts with different titles stay separate. */
export async function saveInto(
  rows: MemoryBatch,
  tx: MemoryTx,
  draft: CleanDraft,
  location: Location,
  { isImport }: { isImport: boolean },
): Promise<Saved> {
  const { text, title, uri, text_hash } = draft;
  const namespace = await namespaceFor(tx, location, draft.scope, draft.kb);
  const isInNamespace = (row: Placed): boolean =>
    row.kb_id === namespace.kb_id && row.branch === namespace.branch && isInRepos(namespace, row);
  const isSameMemory = (row: Row<'memories'>): boolean =>
    Boolean(uri) || (row.uri !== HANDOFF_URI && !(isImport && title && title !== row.title));
  const alike = await (uri ? rows.find('uri', uri, isInNamespace) : rows.find('text_hash', text_hash, isInNamespace));
  const existing = alike.sort(liveAndNewestFirst).find(isSameMemory);
  // An old export must not undo later edits.
  if (existing && draft.updated_at && draft.updated_at < existing.updated_at)
    return { row: existing, status: 'unchanged' };

  // Saving the same text again can add to these lists; only a save by URI replaces them.
  const listOf = (field: 'tags' | 'cues' | 'files'): string[] => {
    const kept: string[] = existing ? JSON.parse(existing[field]) : [];
    return uri ? (draft[field] ?? kept) : [...kept, ...(draft[field] ?? [])];
  };
  const content: Content = {
    text: existing && !uri ? existing.text : text,
    title: title || (existing && hasOwnTitle(existing) ? existing.title : titleFrom(text)),
    tags: cleanTags(listOf('tags')),
    cues: toCuesColumn(listOf('cues')),
    files: cleanFiles(listOf('files')),
    origin: cleanLabel(draft.origin ?? 'api'),
    version: Math.max(draft.version ?? 1, (existing?.version ?? 0) + 1),
    updated_at: draft.updated_at ?? (existing ? undefined : draft.created_at) ?? now(),
  };
  const extras: Extras = {
    // Ingesting a note's text as a document leaves it a note.
    document_format:
      (existing && !uri ? existing.document_format : (draft.document_format ?? existing?.document_format)) ?? null,
    source_sha256: draft.source_sha256 ?? existing?.source_sha256 ?? null,
    superseded_by: (isImport ? (draft.superseded_by ?? existing?.superseded_by) : undefined) ?? null,
    // Only `restore` brings a forgotten note's pin back.
    ...pinColumns(draft.pinned ?? (existing?.deleted_at ? false : undefined), existing),
  };
  if (existing) {
    const revised = await revise(tx, existing, content, extras);
    rows.note(revised.row);
    return revised;
  }

  // Field by field: spreading these objects took a twentieth of an import's time.
  const row: Row<'memories'> = {
    id: draft.id ?? newId(),
    owner_id: tx.user.id,
    created_at: draft.created_at ?? content.updated_at,
    kb_id: namespace.kb_id,
    scope: namespace.scope,
    repo: namespace.repo,
    branch: namespace.branch,
    uri: uri || (await freeUri(rows, isInNamespace, uriFrom(content.title, namespace.repo, location.project))),
    text,
    text_hash,
    title: content.title,
    tags: content.tags,
    cues: content.cues,
    origin: content.origin,
    version: content.version,
    updated_at: content.updated_at,
    document_format: extras.document_format,
    source_sha256: extras.source_sha256,
    superseded_by: extras.superseded_by,
    files: content.files,
    package: namespace.repo && !extras.document_format ? cleanLabel(draft.package ?? '') : '',
    pinned_at: extras.pinned_at,
    unpinned_at: null,
    moved_at: null,
    use_count: 0,
    deleted_at: null,
    purged_at: null,
  };
  await requireWritable(tx, row);
  refusePinnedDocument(row);
  rows.add(row);
  await tx.index.add(row);
  return { row, status: 'created' };
}

/** Makes `content` the current version, if it differs, and brings the memory back if it was forgotten or superseded. */
export async function revise(
  tx: MemoryTx,
  existing: Row<'memories'>,
  content: Content,
  given: Partial<Extras> = {},
): Promise<Saved> {
  const { document_format, source_sha256, pinned_at, unpinned_at } = existing;
  const extras: Extras = { document_format, source_sha256, pinned_at, unpinned_at, superseded_by: null, ...given };
  await requireWritable(tx, { ...existing, pinned_at: pinned_at ?? extras.pinned_at });
  refusePinnedDocument({ ...existing, ...extras });
  const isSame = (['text', 'title', 'tags', 'cues', 'files'] as const).every(
    (field) => content[field] === existing[field],
  );
  // Repeating a handoff says that it still holds, so it starts its 14 days again.
  const isRenewed = existing.uri === HANDOFF_URI && content.updated_at > existing.updated_at;
  const changed = !isSame || isRenewed;
  const isMoved = extras.document_format !== document_format || extras.superseded_by !== existing.superseded_by;
  const needsIndexing = changed || isMoved || existing.deleted_at !== null;
  const isUpdated = needsIndexing || extras.pinned_at !== pinned_at;
  if (!isUpdated && extras.source_sha256 === source_sha256) return { row: existing, status: 'unchanged' };

  if (changed) await keepVersion(tx, existing.id, existing);
  // Import and sync go by this time, so a clock that was set back must not make an edit look the older.
  const updated_at = content.updated_at >= existing.updated_at ? content.updated_at : justAfter(existing.updated_at);
  const update = {
    ...(changed && { ...content, updated_at, text_hash: hashText(content.text) }),
    ...extras,
    deleted_at: null,
  };
  // First, so that no recall reads the new text at the old passages' offsets.
  if (needsIndexing) await tx.index.remove(existing.id);
  await tx.db.updateTable('memories').set(update).where('id', '=', existing.id).execute();
  const row = { ...existing, ...update };
  if (!isUpdated) return { row, status: 'unchanged' };
  if (needsIndexing) await tx.index.add(row);
  if (existing.deleted_at) return { row, status: 'created' };
  return { row, status: 'updated', isUnpinned: pinned_at !== null && !row.pinned_at };
}

export async function keepVersion({ db, user }: Actor, memoryId: string, content: Content): Promise<void> {
  await db
    .insertInto('memory_versions')
    .values({ id: newId(), owner_id: user.id, memory_id: memoryId, ...contentOf(content) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export function liveAndNewestFirst(a: Row<'memories'>, b: Row<'memories'>): number {
  return Number(a.deleted_at !== null) - Number(b.deleted_at !== null) || b.updated_at.localeCompare(a.updated_at);
}

/** Only three numbered URIs are tried, since counting further would be quadratic for many equal titles. */
export function uriChoices(wanted: string): string[] {
  return [wanted, `${wanted}-2`, `${wanted}-3`];
}

async function freeUri(rows: MemoryBatch, isInNamespace: (row: Placed) => boolean, wanted: string): Promise<string> {
  for (const uri of uriChoices(wanted)) if (!(await rows.exists('uri', uri, isInNamespace))) return uri;
  return `${wanted}-${newId().slice(-10)}`;
}
