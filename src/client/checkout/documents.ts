// Keeps ingested documents in step with their files. A document has one text for every branch and checkout, so it only
// moves forward; docs/memory.md has the rules.
import { existsSync } from 'node:fs';
import { attempt } from 'es-toolkit';
import { basename, dirname, join, relative } from 'pathe';
import type { StaleName } from '../../protocol/search.ts';
import type { SourcedDocument } from '../../protocol/references.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { realPath } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { findWorkTree } from '../git/layout.ts';
import { SLOW } from '../hub-client.ts';
import { decoded, uriOf } from '../ingest/destinations.ts';
import { CHOSEN_TAG, isGone } from '../ingest/ingest.ts';
import { bytesOf, readDocumentFile, reasonToSkipPath } from '../ingest/read-file.ts';
import { isIgnoredByGit, isWithin } from '../ingest/walk.ts';
import type { Workspace } from '../workspace.ts';
import type { Files } from './files.ts';
import { changedAt, type History, UNCOMMITTED } from './history.ts';

/** How many of a file's versions are searched for the one that a document has. */
const MAX_VERSIONS = 50;

export interface Checkout {
  history: History;
  files: Files;
}

export interface Followed {
  /** Set if the document got a new version. */
  version?: number;
  stale?: StaleName;
}

export async function followDocument(
  workspace: Workspace,
  document: SourcedDocument,
  checkout: Checkout | undefined,
): Promise<Followed> {
  const { hub, root, cwd } = workspace;
  const path = fileOf(document.uri, root);
  if (!path) return {};
  // Only what stays on this machine, for this user, may hold what is not committed.
  const isOwnCopy = document.access === 'private' && hub.target.kind === 'local';
  const isNewer = (): boolean => changedAt(path) > Date.parse(document.updated_at);

  if (!checkout || !isWithin(path, checkout.history.tree.root)) {
    // Without git's history, a file is known to be the one that was ingested only where there are no branches.
    if (!isOwnCopy || findWorkTree(dirname(path))) return {};
    if (!isGone(path)) return update(workspace, document, path, isNewer);
    // A missing folder elsewhere may be a drive that is not mounted.
    const isProven = isWithin(path, realPath(cwd)) || existsSync(dirname(path));
    return { stale: isProven ? { name: basename(path) } : undefined };
  }

  const { history, files } = checkout;
  const name = relative(history.tree.root, path);
  const fate = files.fateOfPath(name, Date.parse(document.created_at));
  const stale = fate && { name, moved_to: fate.movedTo };
  const current = join(history.tree.root, fate?.movedTo ?? name);
  const leads = document.scope === 'branch' || history.isOnDefaultBranch();
  if ((fate && !fate.movedTo) || document.access === 'read' || (document.access === 'shared' && !leads))
    return { stale };

  const isRenamed = fate !== undefined && fate.depth !== UNCOMMITTED && leads;
  const uri = isRenamed ? uriOf(current, document.uri.startsWith('repo:') ? root : undefined) : undefined;
  const names = [...new Set([fate?.movedTo ?? name, name])];
  const isNext = (bytes: Buffer): boolean => isNextVersion(history, document, names, bytes, { isOwnCopy, leads });
  const updated = await update(workspace, document, current, isNext, uri);
  return { version: updated.version, stale: uri && updated.uri === uri ? undefined : stale };
}

export function fileOf(uri: string, root: string | undefined): string | undefined {
  const path = decoded(uri.replace(/^repo:\/\/|^file:\/\/(?:\/(?=[a-z]:))?/i, ''));
  if (path.split(/[\\/]/).some((segment) => segment === '..' || segment === '.git')) return undefined;
  return uri.startsWith('file:') ? path : root && join(root, path);
}

/** Sends the file if it differs and `isNext` agrees, or has a new `uri`. It keeps the rules of an ingest. */
async function update(
  { hub, root, cwd }: Workspace,
  { id, version, tags, source_sha256: stored }: SourcedDocument,
  path: string,
  isNext: (bytes: Buffer) => boolean,
  uri?: string,
): Promise<{ version?: number; uri?: string }> {
  // A link may lead anywhere, such as to a key outside the folder.
  const [, bytes] = attempt(() => !reasonToSkipPath(path) && realPath(path) === path && bytesOf(path));
  if (!bytes) return {};
  const source_sha256 = sha256(bytes);
  if (source_sha256 === stored ? !uri : !isNext(bytes)) return {};
  const [, read] = attempt(() => {
    const isLeftOut = !tags.includes(CHOSEN_TAG) && isIgnoredByGit(path, root ?? realPath(cwd));
    return !isLeftOut && readDocumentFile(path, bytes);
  });
  if (!read || 'skip' in read) return {};
  const file = { text: maskSecrets(read.text), format: read.format, uri, source_sha256 };
  const reply = await hub.call('followFile', { id, version, ...file }, SLOW);
  return reply.status === 'unchanged' ? {} : reply;
}

/** Whether `bytes` came after the document's text. `names` are the file's path, and any that it had before. */
function isNextVersion(
  history: History,
  { source_sha256, updated_at }: SourcedDocument,
  names: string[],
  bytes: Buffer,
  { isOwnCopy, leads }: { isOwnCopy: boolean; leads: boolean },
): boolean {
  const since = Date.parse(updated_at);
  const commitsOf = (...args: string[]): string[] =>
    history
      .git(['--literal-pathspecs', 'rev-list', `-${MAX_VERSIONS}`, ...args, '--', ...names])
      ?.toString()
      .match(/\w+/g) ?? [];
  const has = (commits: string[], hash: string): boolean =>
    history
      .blobs(commits.flatMap((commit) => names.map((name) => `${commit}:${name}`)))
      .some((blob) => blob && [blob, withCrLf(blob)].some((each) => sha256(each) === hash));

  const isCommitted = has(['HEAD'], sha256(bytes));
  if (!isCommitted && !isOwnCopy) return false;
  const [last = 'HEAD'] = commitsOf('--first-parent', 'HEAD');
  const depth = isCommitted ? history.depthOf(last) : UNCOMMITTED;
  const isNewWork = depth !== undefined && history.isAfter(since, { depth, path: names[0]! });
  if (isNewWork && has(commitsOf('--full-history', 'HEAD'), source_sha256)) return true;

  // The document has an edit that this line lacks. It was thrown away here if the file changed and HEAD did not move.
  const wasUndone =
    history.hasHeadStayedSince(since) && history.isAfter(since, { depth: UNCOMMITTED, path: names[0]! });
  if (!isNewWork && !(wasUndone && isOwnCopy)) return false;
  // It was never committed, or is another branch's. Only the default branch overrules that, unless it is itself behind.
  const everywhere = ['--full-history', '--branches', '--remotes'];
  if (!has(commitsOf(...everywhere), source_sha256)) return true;
  return isNewWork && leads && !has(commitsOf(...everywhere, '--ancestry-path', `^${last}`), source_sha256);
}

/** As git checks a text file out on Windows. */
function withCrLf(blob: Buffer): Buffer {
  return Buffer.from(blob.toString('latin1').replace(/\r?\n/g, '\r\n'), 'latin1');
}
