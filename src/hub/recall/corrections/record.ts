// Makes and undoes corrections: "this was wrong here" and "this should have come up".
import { maxBy } from 'es-toolkit';
import { MemhubError } from '../../../protocol/errors.ts';
import { type Correction, Phase } from '../../../protocol/recall.ts';
import type { RouteOutput, RouteRequest } from '../../../protocol/routes.ts';
import { typedPartOf } from '../../../protocol/typed-prompt.ts';
import { type Actor, newRow, transact } from '../../accounts/actor.ts';
import type { Row } from '../../db/tables.ts';
import { ownSessions } from '../../memory/history/rows.ts';
import { findMemory } from '../../memory/read.ts';
import { viewFor } from '../../memory/scopes.ts';
import { packVectors } from '../../models/vectors.ts';
import { loadCandidates } from '../candidates.ts';
import type { Meaning } from '../meaning/meaning.ts';
import { queryText } from '../pipeline.ts';
import { matchesLookup } from '../retrievers/retriever.ts';
import { toCorrections } from './read.ts';
import { keysOfEntry, type Subject, subjectOfPrompt } from './subject.ts';

const MAX_PASSAGES = 2000;

type Request = RouteRequest<'correctRecall'>;

export async function correctRecall(actor: Actor, request: Request, meaning: Meaning): Promise<Correction> {
  const { query_id, prompt, signal } = request;
  if ((query_id === undefined) === (prompt === undefined))
    throw new MemhubError('invalid_input', 'Give either a prompt, or the query_id of a logged one.');
  const entry = query_id === undefined ? undefined : await findEntry(actor, query_id);
  const repo = entry?.repo ?? request.repo ?? '';
  const inRepo = repo === request.repo ? request : { ...request, repo: repo || undefined, checkout: undefined };
  const session = await ownSessions(actor).select('id').where('id', '=', request.ref).executeTakeFirst();
  const memory = session ? undefined : await findMemory(actor, inRepo, 'live');
  const memory_id = (memory ?? session)!.id;

  const hits = entry ? await hitsOf(actor, entry.id) : [];
  const hit = hits.find((each) => each.memory_id === memory_id);
  const text = entry ? (entry.subject_key ? '' : entry.prompt) : queryText(typedPartOf(prompt!) ?? '');
  if (!entry && !text.trim()) throw new MemhubError('invalid_input', 'The prompt has no words of your own.');
  const { phase, keys, words, vector } = text
    ? subjectOfPrompt(actor, text, await meaning.of(text, 'request'))
    : subjectOfEntry(actor, entry!, hit?.ties.length ? hit.ties : hits.flatMap(({ ties }) => ties));
  const start =
    memory && signal === 'missed' ? await startOfBest(actor, memory, text, { ...inRepo, all: Boolean(hit) }) : 0;

  const same = { owner_id: actor.user.id, memory_id, phase, repo, keys: keys.join(' ') };
  const row = {
    ...newRow(actor),
    ...same,
    signal,
    start,
    words: words ?? '',
    vector: vector ? packVectors([vector]) : '',
    recall_id: entry?.id ?? null,
    session_id: entry?.session_id ?? null,
  };
  return transact(actor, async (tx) => {
    const { db } = tx;
    await db
      .deleteFrom('corrections')
      .where((where) => where.and(same))
      .execute();
    await db.insertInto('corrections').values(row).execute();
    await db.updateTable('users').set({ corrected_at: row.created_at }).where('id', '=', row.owner_id).execute();
    const [correction] = await toCorrections(tx, [row]);
    if (correction) return correction;
    throw new MemhubError('not_found', `${request.ref} was forgotten.`);
  });
}

export async function undoCorrection(
  { db, user }: Actor,
  { id }: RouteRequest<'undoCorrection'>,
): Promise<RouteOutput<'undoCorrection'>> {
  const own = db.deleteFrom('corrections').where((where) => where.and({ id, owner_id: user.id }));
  if (await own.returning('id').executeTakeFirst()) return { ok: true };
  throw new MemhubError('not_found', `You have no correction with the id ${id}.`, 'It may have been undone already.');
}

async function findEntry({ db, user }: Actor, id: string): Promise<Row<'recalls'>> {
  const own = db.selectFrom('recalls').selectAll().where('owner_id', '=', user.id).where('phase', 'in', Phase.options);
  const entry = await own.where('id', '=', id).executeTakeFirst();
  if (entry) return entry;
  throw new MemhubError('not_found', `Your recall log has no entry ${id}.`, 'Give the prompt itself in its place.');
}

async function hitsOf({ db }: Actor, recallId: string): Promise<{ memory_id: string; ties: string[] }[]> {
  const rows = await db.selectFrom('recall_hits').selectAll().where('recall_id', '=', recallId).execute();
  return rows.map(({ memory_id, detail }) => ({ memory_id, ties: JSON.parse(detail).matched_terms ?? [] }));
}

function subjectOfEntry(actor: Actor, entry: Row<'recalls'>, ties: string[]): Subject {
  const keys = keysOfEntry(actor, entry, ties).sort();
  if (keys.length > 0) return { phase: entry.phase as Phase, keys };
  throw new MemhubError('invalid_input', 'Nothing was kept of that prompt.', 'Give the prompt itself in its place.');
}

/** Of the passage that fits the text best. Unless `place` has `all`, recall must be able to reach it from there. */
async function startOfBest(actor: Actor, memory: Row<'memories'>, text: string, place: Request): Promise<number> {
  // The log has no branch, so the memory's own will do.
  const view = await viewFor(actor, { ...place, branch: memory.branch, kb: undefined });
  const passages = actor.db.selectFrom('passages').select('id').where('memory_id', '=', memory.id);
  const ids = (await passages.where(matchesLookup({ view })).limit(MAX_PASSAGES).execute()).map(({ id }) => id);
  const best = maxBy(await loadCandidates(actor, text, ids), ({ features }) => features.relevance);
  if (best) return best.passage.start;
  throw new MemhubError(
    'invalid_input',
    `${memory.uri} cannot come up there: it belongs to another repository, or is out of date.`,
    'To have it everywhere, make it global.',
  );
}
