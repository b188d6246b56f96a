// `stats` and `daily`. Both cover every scope.
import { sumBy } from 'es-toolkit';
import { type SelectQueryBuilder, sql } from 'kysely';
import { MemhubError } from '../../protocol/errors.ts';
import type { Place } from '../../protocol/fields.ts';
import type { Changes, Daily, Stats } from '../../protocol/insights.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { clipBytes } from '../../protocol/text.ts';
import { GIT_KB, HANDOFF_URI, SKILL_SCHEME } from '../../protocol/uris.ts';
import { groupBy } from '../../system/collections.ts';
import { DAY_MS, daysAgo } from '../../system/time.ts';
import type { Actor } from '../accounts/actor.ts';
import { countRows } from '../db/paging.ts';
import { countInSlices, inSlices, tallyInSlices } from '../db/slices.ts';
import type { Tables } from '../db/tables.ts';
import { ownProposals } from '../learning/proposals/rows.ts';
import type { Enricher } from '../memory/index/enricher.ts';
import { extractPendingEntities } from '../memory/index/entities.ts';
import { countMemories, currentMemories, isUnder } from '../memory/read.ts';
import { isVisible, viewFor, withoutGit } from '../memory/scopes.ts';
import type { Models } from '../models/model.ts';
import type { Meaning } from '../recall/meaning/meaning.ts';
import { mentionsInView } from './entities.ts';
import { openGaps } from './gaps.ts';
import { countDue } from './review.ts';
import { usageIn } from './usage.ts';

const LISTED = 10;
const MAX_ORIGINS = 20;

const STATE = sql<string>`case when deleted_at is not null then 'forgotten'
  when superseded_by is not null then 'superseded' else 'current' end`;
const KIND = sql<string>`case when document_format is not null then 'document'
  when ${isUnder(SKILL_SCHEME)} then 'skill' else 'note' end`;
const IS_FILE = sql<boolean>`kb_id = ${GIT_KB}`;

type Memories = SelectQueryBuilder<Tables, 'memories', object>;

export async function stats(
  actor: Actor,
  place: Place,
  { chat, embedding }: Models,
  { enricher, meaning }: { enricher: Enricher; meaning: Meaning },
): Promise<Stats> {
  const { db } = actor;
  const here = await viewFor(actor, place);
  const view = { ...here, everyScope: true };
  const local = await meaning.status();
  await extractPendingEntities(db);
  const groups = await tallyInSlices(
    db,
    'memories',
    db
      .selectFrom('memories')
      .select(['scope', 'origin', STATE.as('state'), KIND.as('kind'), IS_FILE.as('is_file')])
      .where(isVisible(view, 'memories'))
      .where('purged_at', 'is', null)
      .groupBy(['scope', 'origin', 'state', 'kind', 'is_file']),
  );
  const live = groups.filter(({ state }) => state !== 'forgotten');
  const [kinds, states] = [totalsBy(live, 'kind'), totalsBy(groups, 'state')];
  const passages = db.selectFrom('passages').where(isVisible(view, 'passages'));
  const relations = db
    .selectFrom('relations')
    .innerJoin('passages', 'passages.id', 'relations.passage_id')
    .where(isVisible(view, 'passages'));
  const entities = new Set<string>();
  for await (const rows of inSlices(db, 'mentions', mentionsInView(db, view).select('key').distinct()))
    for (const { key } of rows) entities.add(key);
  return {
    total_nodes: sumBy(live, ({ count }) => count),
    here: await countMemories(actor, here),
    notes: kinds.note ?? 0,
    documents: kinds.document ?? 0,
    skills: kinds.skill ?? 0,
    superseded: states.superseded ?? 0,
    forgotten: states.forgotten ?? 0,
    passages: await countInSlices(db, 'passages', passages),
    entities: entities.size,
    relations: await countInSlices(db, 'relations', relations),
    knowledge_bases: withoutGit(view).kbs.length,
    by_scope: totalsBy(live, 'scope'),
    by_origin: totalsBy(
      live.filter(({ is_file }) => !is_file),
      'origin',
    ),
    last_7_days: await usageIn(actor, daysAgo(7), daysAgo(-1)),
    due_for_review: await countDue(actor, view),
    model: {
      chat: chat?.name ?? null,
      embedding: embedding?.name ?? null,
      local: local.in_use,
      // These are about everyone's memories.
      ...(actor.user.role === 'admin'
        ? { pending: Math.max(await enricher.countPending(), local.pending), problem: enricher.problem }
        : { pending: 0 }),
    },
  };
}

export async function daily(actor: Actor, request: RouteRequest<'daily'>): Promise<Daily> {
  const end = new Date(request.until ?? Date.now() + 1);
  const [since, until] = [new Date(request.since ?? end.getTime() - DAY_MS).toISOString(), end.toISOString()];
  if (since >= until) throw new MemhubError('invalid_input', 'since: must be before until');
  const view = await viewFor(actor, { all: true });
  const inPeriod = (column: 'created_at' | 'updated_at'): Memories =>
    currentMemories(actor.db, view).where(column, '>=', since).where(column, '<', until);
  const notes = (memories: Memories): Memories =>
    memories.where('document_format', 'is', null).where('uri', '!=', HANDOFF_URI);
  const handoffs = await inPeriod('updated_at')
    .select(['id', 'uri', 'title', 'repo', 'branch', 'text'])
    .where('uri', '=', HANDOFF_URI)
    .limit(LISTED)
    .execute();
  return {
    since,
    until,
    created: await changesOf(notes(inPeriod('created_at'))),
    updated: await changesOf(notes(inPeriod('updated_at').where('created_at', '<', since))),
    documents: await changesOf(inPeriod('updated_at').where('document_format', 'is not', null)),
    handoffs: handoffs.map(({ id, uri, title, repo, branch, text }) => ({
      id,
      uri,
      title,
      repo: repo || null,
      branch: branch || null,
      text: clipBytes(text, 400),
    })),
    usage: await usageIn(actor, since, until),
    gaps: await openGaps(actor, view, LISTED, { since, until }),
    due_for_review: await countDue(actor, view),
    proposals: await countRows(ownProposals(actor, 'proposed')),
  };
}

async function changesOf(memories: Memories): Promise<Changes> {
  const items = await memories
    .select(['id', 'uri', 'title', 'origin'])
    .orderBy('updated_at', 'desc')
    .orderBy('id', 'desc')
    .limit(LISTED)
    .execute();
  return { total: await countRows(memories), items };
}

/** The largest first. */
function totalsBy<Column extends string>(
  groups: (Record<Column, string> & { count: number })[],
  column: Column,
): Record<string, number> {
  const totals = [...groupBy(groups, (group) => group[column])].map(
    ([value, same]) => [value, sumBy(same, ({ count }) => count)] as const,
  );
  return Object.fromEntries(totals.sort(([, a], [, b]) => b - a).slice(0, MAX_ORIGINS));
}
