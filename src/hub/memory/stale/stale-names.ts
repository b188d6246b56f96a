// The files and symbols that memories name and a checkout has lost. What a check finds holds for one user on one branch
// of one checkout, so no other reader's or branch's state can mark a memory here.
import { chunk, uniqBy } from 'es-toolkit';
import { type Expression, expressionBuilder, type SelectQueryBuilder, type SqlBool } from 'kysely';
import type { Place } from '../../../protocol/fields.ts';
import type { Marks } from '../../../protocol/search.ts';
import type { StaleReport } from '../../../protocol/references.ts';
import { now } from '../../../system/time.ts';
import { readableKbs } from '../../accounts/access.ts';
import type { Actor } from '../../accounts/actor.ts';
import { insertAll } from '../../db/bulk.ts';
import { countRows } from '../../db/paging.ts';
import type { Tables } from '../../db/tables.ts';
import { keyOf } from '../../text/anchors/files.ts';

/** Most branches are deleted long before, and one that is not is checked again when it is next used. */
const BRANCH_KEPT_MS = 30 * 24 * 60 * 60_000;

function isReportedFrom({ user }: Actor, { repo = '', checkout = repo, branch = '' }: Place): Expression<SqlBool> {
  return expressionBuilder<Tables, 'stale_names'>().and({
    'stale_names.owner_id': user.id,
    'stale_names.checkout': checkout,
    'stale_names.branch': branch,
  });
}

/** A caller who is in no checkout of a project, as in the console, gets the last check of its default branch. */
export function holdsFor(actor: Actor): Expression<SqlBool> {
  const { place = {}, user } = actor;
  const where = expressionBuilder<Tables, 'stale_names'>();
  const isDefault = where.and({ 'stale_names.owner_id': user.id, 'stale_names.is_default': 1 });
  if (!place.checkout) return isDefault;
  return where.or([isReportedFrom(actor, place), isDefault.and('stale_names.repo', '!=', place.repo ?? '')]);
}

function staleNames(actor: Actor): SelectQueryBuilder<Tables, 'stale_names' | 'passages', object> {
  return actor.db.selectFrom('stale_names').innerJoin('passages', 'passages.id', 'passage_id').where(holdsFor(actor));
}

export function isStale(actor: Actor): Expression<SqlBool> {
  return expressionBuilder<Tables, 'memories'>()('memories.id', 'in', staleNames(actor).select('memory_id'));
}

export async function staleNamesOf(actor: Actor, memories: { id: string }[]): Promise<Map<string, Marks>> {
  const ids = memories.map(({ id }) => id);
  const rows = await staleNames(actor)
    .select(['memory_id', 'name', 'moved_to'])
    .distinct()
    .where('memory_id', 'in', ids)
    .orderBy('name')
    .execute();
  const marks = new Map<string, Marks>();
  for (const { memory_id, name, moved_to } of rows)
    marks.set(memory_id, { stale: [...(marks.get(memory_id)?.stale ?? []), { name, ...(moved_to && { moved_to }) }] });
  return marks;
}

export function countReported(actor: Actor, place: Place): Promise<number> {
  return countRows(actor.db.selectFrom('stale_names').where(isReportedFrom(actor, place)));
}

/** Call it in a transaction. */
export async function reportStale(tx: Actor, report: StaleReport): Promise<{ marks: number }> {
  const { db, user } = tx;
  const { repo, checkout = repo, branch = '', is_default_branch } = report;
  const expired = new Date(Date.now() - BRANCH_KEPT_MS).toISOString();
  await db.deleteFrom('stale_names').where(isReportedFrom(tx, report)).execute();
  await db
    .deleteFrom('stale_names')
    .where((where) => where.and({ owner_id: user.id, is_default: 0 }).and('created_at', '<', expired))
    .execute();
  if (is_default_branch) {
    await db
      .updateTable('stale_names')
      .set({ is_default: 0 })
      .where((where) => where.and({ owner_id: user.id, repo }))
      .execute();
  }

  const kbs = await readableKbs(tx);
  const from = { owner_id: user.id, repo, checkout, branch, is_default: Number(is_default_branch), created_at: now() };
  const distinct = uniqBy(report.names, ({ id, name }) => `${id} ${name}`);
  for (const names of chunk(distinct, 500)) {
    const ids = names.map(({ id }) => id);
    const current = await db
      .selectFrom('passages')
      .innerJoin('memories', 'memories.id', 'memory_id')
      .select(({ fn }) => ['memory_id', 'version', fn.min('passages.id').as('passage_id')])
      .where('memory_id', 'in', ids)
      .where('memories.kb_id', 'in', ['', ...kbs])
      .groupBy(['memory_id', 'version'])
      .execute();
    const rows = names.flatMap(({ id, version, name, moved_to = '' }) => {
      // A memory that was edited during the check waits for the next one.
      const memory = current.find((each) => each.memory_id === id && each.version === version);
      return memory
        ? { ...from, passage_id: memory.passage_id, name, moved_to, moved_key: moved_to && keyOf(moved_to) }
        : [];
    });
    await insertAll(db, 'stale_names', rows);
  }
  return { marks: await countReported(tx, report) };
}
