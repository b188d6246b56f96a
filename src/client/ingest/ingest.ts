// Stores files or text as documents. Only new and changed files are sent, and deleted ones are reported.
import { statSync } from 'node:fs';
import { chunk } from 'es-toolkit';
import { DocumentDraft, type IngestedFile } from '../../protocol/documents.ts';
import { describeError, errnoOf, type ErrorDetail, MemhubError } from '../../protocol/errors.ts';
import type { Scope } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { DocumentFormat, SaveStatus } from '../../protocol/memories.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { counted } from '../../protocol/text.ts';
import { validate } from '../../protocol/validate.ts';
import { realPath } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { findWorkTree, foldersUpFrom } from '../git/layout.ts';
import { SLOW } from '../hub-client.ts';
import type { WriteInput } from '../outbox.ts';
import { MASKED_NOTE } from '../outgoing.ts';
import { saveOrQueue, type SaveResult } from '../save.ts';
import type { Workspace } from '../workspace.ts';
import { decoded, type Destination, destinationsFor, encoded } from './destinations.ts';
import { bytesOf, readDocumentFile, reasonToSkipPath } from './read-file.ts';
import { type Entry, isIgnoredByGit, type Listing, walk, withSlash } from './walk.ts';

/** Small, since hooks wait while the hub reads a batch. */
const [BATCH_CHARS, BATCH_FILES] = [100_000, 50];

/** Marks a document whose file git ignores and that was asked for by name, so that a wider ingest keeps it. */
export const CHOSEN_TAG = 'git-ignored';

export interface FileRequest {
  path: string;
  recursive?: boolean;
  include?: string[];
  prune?: boolean;
  title?: string;
  tags?: string[];
  uri?: string;
  format?: DocumentFormat;
  scope?: Scope;
  kb?: string;
  origin: string;
}

export interface FileOutcome {
  path: string;
  uri?: string;
  status: SaveStatus | 'skipped' | 'failed' | 'missing' | 'pruned';
  reason?: string;
}

export type Counts = Record<FileOutcome['status'], number>;

type LeftOut = Pick<Listing, 'ignored' | 'subfolders'>;

export interface IngestReport extends Counts, LeftOut {
  files: FileOutcome[];
  ok?: false;
  error?: ErrorDetail;
}

export async function ingestFiles(
  workspace: Workspace,
  request: FileRequest,
  onProgress?: (done: number, total: number) => void,
): Promise<IngestReport> {
  const { hub } = workspace;
  const root = realPath(request.path);
  const isFolder = statSync(root).isDirectory();
  const { entries, excluded, ...leftOut } = isFolder
    ? walk(root, request.recursive ?? false, request.include ?? [])
    : { entries: [{ path: root }], ignored: 0, subfolders: 0, excluded: new Map<string, string>() };
  const tags = isChosen(root, workspace) ? [...(request.tags ?? []), CHOSEN_TAG] : request.tags;
  const destinations = await destinationsFor(workspace, isFolder ? withSlash(root) : root, request);
  const uriIn = ({ prefix }: Destination, { path }: Entry): string =>
    maskSecrets(isFolder ? prefix + encoded(path.slice(withSlash(root).length)) : prefix);

  const files: FileOutcome[] = [];
  const batch: { path: string; draft: DocumentDraft; isMasked: boolean }[] = [];
  async function send({ where }: Destination): Promise<void> {
    const sent = batch.splice(0);
    if (sent.length === 0) return;
    const { results } = await hub.call('ingest', { ...where, documents: sent.map(({ draft }) => draft) }, SLOW);
    for (const [index, { path, draft, isMasked }] of sent.entries())
      files.push({ path, uri: draft.uri, ...(isMasked && { reason: MASKED_NOTE }), ...results[index]! });
    onProgress?.(files.length, entries.length);
  }
  const chosen = entries.map(
    (entry) =>
      destinations.find((each) => each.known.size > 0 && each.known.has(uriIn(each, entry))) ?? destinations[0],
  );
  for (const destination of destinations) {
    for (const entry of entries.filter((_, index) => chosen[index] === destination)) {
      const read = prepare(entry, uriIn(destination, entry), { ...request, tags }, destination.known);
      if ('status' in read) files.push(read);
      else {
        const chars = batch.reduce((sum, { draft }) => sum + draft.text.length, read.text.length);
        if (chars > BATCH_CHARS || batch.length === BATCH_FILES) await send(destination);
        const text = maskSecrets(read.text);
        batch.push({ path: entry.path, draft: { ...read, text }, isMasked: text !== read.text });
      }
    }
    await send(destination);
  }

  const seen = new Set(files.flatMap(({ uri }) => uri ?? []));
  for (const destination of isFolder ? destinations : []) {
    const stale = findStale(destination, { ...request, path: root }, excluded, seen);
    const pruned = stale.filter(({ status }) => status === 'pruned').map(({ id }) => id);
    for (const forget of chunk(pruned, LIMITS.importRows))
      await hub.call('ingest', { ...destination.where, forget }, SLOW);
    files.push(...stale.map(({ id: _, ...outcome }) => outcome));
  }
  return reportOf(
    files.sort((a, b) => (a.path < b.path ? -1 : 1)),
    leftOut,
  );
}

/** The stored documents of a folder whose files are gone or excluded. It adds their URIs to `seen`. */
function findStale(
  { prefix, known }: Destination,
  { path: root, recursive, prune }: FileRequest,
  excluded: Listing['excluded'],
  seen: Set<string>,
): (FileOutcome & { id: string })[] {
  return [...known.values()].flatMap(({ id, uri, tags }): (FileOutcome & { id: string })[] => {
    const inside = uri.slice(prefix.length);
    if (seen.has(uri) || (!recursive && inside.includes('/'))) return [];
    seen.add(uri);
    const path = withSlash(root) + decoded(inside);
    const reason = tags.includes(CHOSEN_TAG) ? undefined : reasonToExclude(path, excluded);
    if (reason) return [{ id, path, uri, status: 'pruned', reason }];
    return isGone(path) ? [{ id, path, uri, status: prune ? 'pruned' : 'missing' }] : [];
  });
}

function isChosen(path: string, { root, cwd }: Workspace): boolean {
  try {
    return isIgnoredByGit(path, findWorkTree(path)?.root ?? root ?? realPath(cwd));
  } catch {
    // One file can be read without git. The walk of a folder has reported the error already.
    return false;
  }
}

function reasonToExclude(path: string, excluded: Listing['excluded']): string | undefined {
  const names = [path, ...foldersUpFrom(path).map(withSlash)];
  return names.map((name) => excluded.get(name)).find(Boolean);
}

export function countsOf(outcomes: Pick<FileOutcome, 'status'>[]): Counts {
  const counts: Counts = { created: 0, updated: 0, unchanged: 0, skipped: 0, failed: 0, missing: 0, pruned: 0 };
  for (const { status } of outcomes) counts[status]++;
  return counts;
}

function reportOf(files: FileOutcome[], leftOut: LeftOut): IngestReport {
  const counts = countsOf(files);
  const failure = files.find(({ status }) => status === 'failed');
  const error: ErrorDetail | undefined = failure && {
    code: 'invalid_file',
    message: `${counted(counts.failed, 'file')} could not be read; ${failure.path}: ${failure.reason}`,
    hint: 'Correct them and ingest again. The others are stored.',
  };
  return { ...counts, ...leftOut, files, ...(error && { ok: false, error }) };
}

/** The draft to send for a file, or the outcome if nothing needs sending. */
function prepare(
  { path, problem }: Entry,
  uri: string,
  request: FileRequest,
  known: Map<string, IngestedFile>,
): DocumentDraft | FileOutcome {
  if (problem) return { path, ...problem };
  const skipped = (reason: string): FileOutcome => ({ path, status: 'skipped', reason });
  const byName = reasonToSkipPath(path);
  if (byName) return skipped(byName);
  try {
    const bytes = bytesOf(path);
    if (!bytes) return skipped('over 5 MB');
    const source_sha256 = sha256(bytes);
    const { title, tags = [], origin, format } = request;
    const stored = known.get(uri);
    const matchesRequest =
      stored && !format && (title ?? stored.title) === stored.title && tags.every((tag) => stored.tags.includes(tag));
    if (matchesRequest && stored.source_sha256 === source_sha256) return { path, uri, status: 'unchanged' };
    const read = readDocumentFile(path, bytes, format);
    return 'skip' in read
      ? skipped(read.skip)
      : validate(DocumentDraft, { ...read, uri, title, tags, origin, source_sha256 });
  } catch (error) {
    const { message, hint } = describeError(error);
    return {
      path,
      uri,
      status: 'failed',
      reason: error instanceof MemhubError && hint ? `${message} ${hint}` : message,
    };
  }
}

/** A file in a folder that cannot be read is not gone. */
export function isGone(path: string): boolean {
  try {
    return !statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    return errnoOf(error) === 'ENOTDIR';
  }
}

export type IngestedText = Counts & SaveResult;

/** Unlike a file, text cannot be read again later, so it is queued while the hub is down. */
export async function ingestText({ hub, place }: Workspace, draft: WriteInput): Promise<IngestedText> {
  const format = draft.format ?? (/^\s*<(?:!doctype html|html)\b/i.test(draft.text) ? 'html' : 'markdown');
  const saved = await saveOrQueue(hub, 'saveMemory', { ...draft, format, ...place });
  return { ...countsOf('id' in saved ? [saved] : []), ...saved };
}
