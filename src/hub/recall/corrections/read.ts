// A user's corrections, as they are shown. One whose memory they can no longer read is left out.
import type { Page } from '../../../protocol/fields.ts';
import { SESSION_SCHEME } from '../../../protocol/history.ts';
import type { Correction } from '../../../protocol/recall.ts';
import type { RouteRequest } from '../../../protocol/routes.ts';
import { GIT_KB } from '../../../protocol/uris.ts';
import { readableKbs } from '../../accounts/access.ts';
import type { Actor } from '../../accounts/actor.ts';
import { newestFirst } from '../../db/paging.ts';
import type { Row } from '../../db/tables.ts';
import { ownSessions } from '../../memory/history/rows.ts';
import { isSame, type Subject } from './subject.ts';

/** Those whose memories the user's own records may name. They met a repository's file in a checkout of theirs. */
export async function loggedKbs(actor: Actor): Promise<string[]> {
  return [GIT_KB, ...(await readableKbs(actor))];
}

export async function listCorrections(
  actor: Actor,
  paging: RouteRequest<'listCorrections'>,
): Promise<Page<Correction>> {
  const own = actor.db.selectFrom('corrections').selectAll().where('owner_id', '=', actor.user.id);
  const page = await newestFirst(own, 'created_at', paging);
  return { ...page, items: await toCorrections(actor, page.items) };
}

/** For each subject in order, the corrections that were made for just that. */
export async function correctionsOn(actor: Actor, subjects: (Subject & { repo: string })[]): Promise<Correction[][]> {
  if (!actor.user.corrected_at) return [];
  const own = actor.db.selectFrom('corrections').where('owner_id', '=', actor.user.id);
  const all = await own.select(['id', 'phase', 'repo', 'keys']).execute();
  const ids = subjects.map((subject) =>
    all.filter((row) => ['', subject.repo].includes(row.repo) && isSame(row, subject)).map(({ id }) => id),
  );
  const wanted = own.selectAll().where('id', 'in', ['', ...new Set(ids.flat())]);
  const shown = await toCorrections(actor, await wanted.orderBy('id', 'desc').execute());
  return ids.map((some) => shown.filter(({ id }) => some.includes(id)));
}

export async function toCorrections(actor: Actor, rows: Row<'corrections'>[]): Promise<Correction[]> {
  if (rows.length === 0) return [];
  const ids = rows.map(({ memory_id }) => memory_id);
  const memories = await actor.db
    .selectFrom('memories')
    .select(['id', 'uri', 'title'])
    .where('id', 'in', ids)
    .where('kb_id', 'in', await loggedKbs(actor))
    .where('deleted_at', 'is', null)
    .execute();
  const sessions = await ownSessions(actor).select(['id', 'session_id', 'title']).where('id', 'in', ids).execute();
  const targets = [...memories, ...sessions.map((each) => ({ ...each, uri: SESSION_SCHEME + each.session_id }))];
  const entries = await actor.db
    .selectFrom('recalls')
    .select(['id', 'prompt'])
    .where('id', 'in', ['', ...rows.flatMap(({ recall_id }) => recall_id ?? [])])
    .execute();
  return rows.flatMap(({ id, signal, phase, repo, memory_id, recall_id, created_at }) => {
    const target = targets.find((each) => each.id === memory_id);
    if (!target) return [];
    const { id: _id, ...names } = target;
    const prompt = entries.find((entry) => entry.id === recall_id)?.prompt ?? '';
    return { id, signal, phase, repo: repo || null, prompt, memory_id, ...names, created_at };
  });
}
