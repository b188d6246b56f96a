// Changes to many memories, each answered with its inverse. None puts a superseded memory back in recall.
import { describeError, MemhubError } from '../../protocol/errors.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { isStamp } from '../../protocol/stamps.ts';
import type { MemoryChange } from '../../protocol/tending.ts';
import { now } from '../../system/time.ts';
import { refuseGitCopy, requireKb } from '../accounts/access.ts';
import { audit } from '../accounts/audit.ts';
import { giveWay } from '../db/give-way.ts';
import type { Content, Row } from '../db/tables.ts';
import { cleanLabel, cleanTags } from '../text/clean.ts';
import { move, requireVersion } from './edit.ts';
import { markForgotten } from './forget.ts';
import { addStamp, MAX_TAGS } from './links/stated.ts';
import { pinColumns } from './pins.ts';
import { earlierVersions, findMemory } from './read.ts';
import { locateRepo } from './repos.ts';
import { contentOf } from './rows.ts';
import { revise } from './save.ts';
import { type MemoryTx, writeMemories, type Writer } from './transaction.ts';

type Memory = Row<'memories'>;

export async function changeMemories(
  writer: Writer,
  { changes, together, origin = 'api' }: RouteRequest<'changeMemories'>,
): Promise<RouteOutput<'changeMemories'>> {
  const reply: RouteOutput<'changeMemories'> = { undo: [], failures: [] };
  for (const group of together ? [changes] : changes.map((change) => [change])) {
    try {
      const applyAll = async (tx: MemoryTx): Promise<MemoryChange[]> => {
        const inverses: MemoryChange[] = [];
        for (const change of group) inverses.push(...(await apply(tx, change, cleanLabel(origin))));
        return inverses;
      };
      const undo = await writeMemories(writer, applyAll, await kbsOf(writer, group));
      reply.undo.unshift(...undo.toReversed());
    } catch (error) {
      if (!(error instanceof MemhubError)) throw error;
      reply.failures.push(...group.map(({ id }) => ({ ref: id, ...describeError(error) })));
    }
    // So that hooks are answered meanwhile.
    await giveWay();
  }
  return reply;
}

async function kbsOf(writer: Writer, changes: MemoryChange[]): Promise<string[]> {
  const kbs = new Set<string>();
  for (const { id, kb } of changes) {
    kbs.add((await findMemory(writer, { ref: id }, 'any')).kb_id);
    if (kb) kbs.add((await requireKb(writer, kb)).id);
  }
  return [...kbs];
}

/** Returns the inverse, if anything changed. */
async function apply(
  tx: MemoryTx,
  { id, version, forgotten, ...edit }: MemoryChange,
  origin: string,
): Promise<MemoryChange[]> {
  const before = await findMemory(tx, { ref: id }, forgotten === undefined ? 'live' : 'any');
  refuseGitCopy(before);
  requireVersion(before, version);
  let row = before;
  if (forgotten === false && row.deleted_at) {
    ({ row } = await revise(tx, row, contentOf(row), { superseded_by: row.superseded_by }));
    await audit(tx, 'memory.restored', row.id, { version: row.version });
  }
  if (!row.deleted_at) row = await relocate(tx, await rewrite(tx, row, edit, origin), edit);
  if (forgotten && !row.deleted_at) {
    row = { ...row, deleted_at: now() };
    await markForgotten(tx, row.id, row.deleted_at!);
    await audit(tx, 'memory.forgotten', row.id);
  }
  const inverse = inverseOf(before, row);
  return Object.keys(inverse).length > 0 ? [{ id: row.id, ...inverse }] : [];
}

async function rewrite(tx: MemoryTx, before: Memory, edit: Partial<MemoryChange>, origin: string): Promise<Memory> {
  const { content_of, add_tags, remove_tags, pinned, stamps = [] } = edit;
  let content = content_of ? await readContent(tx, before, content_of) : contentOf(before);
  if (add_tags || remove_tags) content = { ...content, tags: retagged(content, edit) };
  let row = before;
  if (content.tags !== before.tags || content_of || pinned !== undefined) {
    const next = { origin, version: before.version + 1, updated_at: now() };
    // A new time alone would renew a handoff.
    const revision = content.tags !== before.tags || content_of ? { ...content, ...next } : content;
    ({ row } = await revise(tx, row, revision, { ...pinColumns(pinned, row), superseded_by: row.superseded_by }));
  }
  if (!row.superseded_by) for (const stamp of stamps) ({ row } = await addStamp(tx, row, stamp));
  if (row !== before) await audit(tx, 'memory.updated', row.id, { version: row.version, origin });
  return row;
}

async function readContent(
  tx: MemoryTx,
  target: Memory,
  { id, version }: NonNullable<MemoryChange['content_of']>,
): Promise<Content> {
  const source = await findMemory(tx, { ref: id }, 'any');
  const wanted = [source, ...(await earlierVersions(tx.db, source.id))].find((each) => each.version === version);
  if (!wanted) throw new MemhubError('not_found', `${source.uri} has no version ${version}.`);
  if (source.id === target.id) return contentOf(wanted);
  const tags = (JSON.parse(wanted.tags) as string[]).filter((tag) => !isStamp(tag));
  return { ...contentOf(wanted), tags: cleanTags(tags) };
}

/** Tags match in any case, as they do in a filter. */
function retagged(content: Content, { add_tags = [], remove_tags = [] }: Partial<MemoryChange>): string {
  const has = (tags: string[], tag: string): boolean => tags.some((each) => each.toLowerCase() === tag.toLowerCase());
  const kept = (JSON.parse(content.tags) as string[]).filter((tag) => !has(remove_tags, tag));
  const tags = [...kept, ...add_tags.filter((tag) => !has(kept, tag))];
  if (tags.length > MAX_TAGS) throw new MemhubError('invalid_input', `A memory has at most ${MAX_TAGS} tags.`);
  return cleanTags(tags);
}

async function relocate(tx: MemoryTx, row: Memory, { kb, place }: Partial<MemoryChange>): Promise<Memory> {
  if (!kb && !place) return row;
  const { repo, branch, package: folder } = place ?? {};
  const there = repo ? { ...(await locateRepo(tx, repo)), branch } : { repos: [] };
  const new_scope = place && (branch ? 'branch' : repo ? 'repo' : 'global');
  return (await move(tx, row, { new_scope, new_kb: kb, new_package: folder && cleanLabel(folder) }, there)) ?? row;
}

function inverseOf(before: Memory, after: Memory): Omit<MemoryChange, 'id'> {
  const { id, version, deleted_at, pinned_at, kb_id, repo, branch } = before;
  const place = { repo: repo || undefined, branch: branch || undefined, package: before.package || undefined };
  return {
    ...(after.version !== version && { version: after.version, content_of: { id, version } }),
    ...(after.deleted_at !== deleted_at && { forgotten: deleted_at !== null }),
    ...(after.pinned_at !== pinned_at && { pinned: pinned_at !== null }),
    ...(after.kb_id !== kb_id && { kb: kb_id }),
    ...((after.repo !== repo || after.branch !== branch) && { place }),
  };
}
