// A row as a sync sees it. The tallies are kept in `meta`, so that they are written, backed up and restored together
// with the memory that they describe.
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { type Marks, type Pin, type Placement, type SyncRevision, type Tallies, tally } from '../../protocol/sync.ts';
import { sha256 } from '../../system/hash.ts';
import { inUtc } from '../../system/time.ts';
import type { Scoped } from '../db/columns.ts';
import type { Content, Db, Row } from '../db/tables.ts';
import { canonicalUri } from '../memory/naming.ts';
import { scopeAt } from '../memory/scopes.ts';
import { cleanLabel, cleanTags, withoutSecrets } from '../text/clean.ts';
import { syncIdOf } from './ids.ts';

type Summary = Omit<Row<'memories'>, 'text' | 'owner_id' | 'created_at' | 'use_count' | 'origin' | 'scope'>;

type Placed = Scoped & Pick<Row<'memories'>, 'package' | 'moved_at'>;

/** Each version starts its tallies anew. */
interface Recorded {
  version: number;
  tallies: Tallies;
}

const keyOf = ({ id }: Summary): string => `sync:${id}`;

export function marksOf({ deleted_at, superseded_by, document_format, source_sha256, kb_id }: Summary): Marks {
  return { deleted_at, superseded_by: superseded_by && syncIdOf(superseded_by, kb_id), document_format, source_sha256 };
}

/** Empty values are left out, so the state of a memory without them is the same from every hub. */
export function placementOf({ scope, repo, branch, package: folder, moved_at }: Placed): Placement {
  return { scope, repo, branch, ...(folder && { package: folder }), ...(moved_at && { moved_at }) };
}

export function placementColumns(placement: Placement): Placed {
  const { scope, moved_at } = placement;
  const folder = cleanLabel(placement.package ?? '');
  return { ...scopeAt(placement, scope), package: folder, moved_at: moved_at ? inUtc(moved_at) : null };
}

export function pinOf({ pinned_at, unpinned_at }: Summary): Pin {
  return { ...(pinned_at && { pinned_at }), ...(unpinned_at && { unpinned_at }) };
}

/** As they were last recorded, for each row in order. */
export async function recordedTallies(db: Db, rows: Summary[]): Promise<Tallies[]> {
  const found = await db
    .selectFrom('meta')
    .selectAll()
    .where('key', 'in', ['', ...rows.map(keyOf)])
    .execute();
  const byKey = new Map(found.map(({ key, value }) => [key, JSON.parse(value) as Recorded]));
  return rows.map((row) => {
    const recorded = byKey.get(keyOf(row));
    return recorded?.version === row.version ? recorded.tallies : {};
  });
}

export async function recordTallies(db: Db, row: Summary, tallies: Tallies): Promise<void> {
  const key = keyOf(row);
  if (Object.keys(tallies).length === 0) return void (await db.deleteFrom('meta').where('key', '=', key).execute());
  const value = JSON.stringify({ version: row.version, tallies } satisfies Recorded);
  await db
    .insertInto('meta')
    .values({ key, value })
    .onConflict((conflict) => conflict.column('key').doUpdateSet({ value }))
    .execute();
}

/** Without the repository, which two hubs may know under different identities. `moved_at` shows a change of it. */
export function hashOf(row: Summary, recorded: Tallies): string {
  if (row.purged_at) return 'purged';
  const { uri, version, updated_at, pinned_at, unpinned_at, moved_at } = row;
  const times = [pinned_at, unpinned_at, moved_at];
  const tallies = tally(marksOf(row), recorded);
  return digestOf([uri, version, updated_at, contentDigestOf(row), tallies, ...(times.some(Boolean) ? times : [])]);
}

export function contentDigestOf({ title, text_hash, tags, cues, files }: Summary): string {
  // Without cues and files, it equals the digest of a hub that keeps none.
  return digestOf([title, text_hash, tags, ...(cues === '[]' ? [] : [cues]), ...(files === '[]' ? [] : [{ files }])]);
}

function digestOf(parts: unknown[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 24);
}

/** Applied on the way out too: an older memhub may have stored a secret that this one knows. */
export function cleanRevision(revision: SyncRevision): Content {
  const { version, title, text, tags, cues = [], files = [], origin, updated_at } = revision;
  return {
    version,
    title: cleanLabel(title),
    text: withoutSecrets(text),
    tags: cleanTags(tags),
    // Masked as tags are, and not cut again: both hubs must end with the same cues.
    cues: cleanTags(cues),
    files: cleanTags(files),
    origin: cleanLabel(origin),
    updated_at: inUtc(updated_at),
  };
}

export function cleanUri(uri: string): string {
  return canonicalUri(maskSecrets(uri.toWellFormed()));
}
