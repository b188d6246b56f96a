// Which sessions and notes one run reads: the newest, within its bounds.
import { sumBy } from 'es-toolkit';
import { type CuesJob, type LearningPlan, LESSON_LIMITS, type SessionJob } from '../../../protocol/lessons.ts';
import type { RouteRequest } from '../../../protocol/routes.ts';
import type { Actor } from '../../accounts/actor.ts';
import { giveWay } from '../../db/give-way.ts';
import { countRows } from '../../db/paging.ts';
import { findSession, isOfProject, ownSessions } from '../../memory/history/rows.ts';
import { type View, viewFor } from '../../memory/scopes.ts';
import type { Model } from '../../models/model.ts';
import { cuesJobFor, notesWithoutCues } from './cues.ts';
import { PART_TOKENS, readPart } from './digest.ts';
import { tokensFor } from './sessions.ts';

type Request = RouteRequest<'planLearning'>;

/** Of the tokens, what cues get even if sessions could use all. */
const CUES_SHARE = 0.25;

export async function planLearning(actor: Actor, request: Request, chat: Model | undefined): Promise<LearningPlan> {
  const { max_tokens, only, session_id } = request;
  const view = await viewFor(actor, request);
  const none = { jobs: [], left: 0 };
  const planCues = (budget: number): Promise<Planned<CuesJob>> | Planned<CuesJob> =>
    only === 'lessons' || session_id ? none : cueJobs(actor, view, request, budget);
  const reserved = tokensOf(await planCues(CUES_SHARE * max_tokens));
  const sessions = only === 'cues' ? none : await sessionJobs(actor, view, request, max_tokens - reserved);
  const cues = await planCues(max_tokens - tokensOf(sessions));
  return {
    model: chat ? `${chat.name} at ${chat.id.split(' ')[0]}` : null,
    // Cues first, or a run whose estimates are low would never reach them.
    jobs: [...cues.jobs, ...sessions.jobs],
    max_tokens,
    sessions_left: sessions.left,
    notes_left: cues.left,
  };
}

interface Planned<Job> {
  jobs: Job[];
  left: number;
}

function tokensOf({ jobs }: Planned<{ tokens: number }>): number {
  return sumBy(jobs, ({ tokens }) => tokens);
}

async function sessionJobs(actor: Actor, view: View, request: Request, budget: number): Promise<Planned<SessionJob>> {
  const named = request.session_id && (await findSession(actor, { ...request, session_id: request.session_id }));
  const again = Boolean(named && request.again);
  let wanted = ownSessions(actor);
  if (named) wanted = wanted.where('id', '=', named.id);
  else if (!request.all) wanted = wanted.where(isOfProject(view));
  if (request.except_repos.length > 0) wanted = wanted.where('repo', 'not in', request.except_repos);
  if (request.agent) wanted = wanted.where('agent', '=', request.agent);
  if (!again) wanted = wanted.whereRef('learnt_turns', '<', 'turns');

  const jobs: SessionJob[] = [];
  let [left, taken] = [await countRows(wanted), 0];
  const newest = wanted.selectAll().orderBy('ended_at', 'desc').orderBy('number', 'desc');
  for (const session of await newest.limit(LESSON_LIMITS.sessions).execute()) {
    const { agent, session_id, title, repo, turns } = session;
    const project = repo === request.repo ? request.project : undefined;
    for (let from_turn = again ? 0 : session.learnt_turns; from_turn < turns; await giveWay()) {
      const room = Math.min(PART_TOKENS, budget - tokensFor(''));
      const { digest, to_turn, hash } = await readPart(actor, session, { from_turn, tokens: room });
      if (!digest) break;
      const tokens = tokensFor(digest);
      budget -= tokens;
      if (budget < 0) return { jobs, left };
      jobs.push({ kind: 'lessons', agent, session_id, title, project, from_turn, to_turn, hash, again, tokens });
      from_turn = to_turn;
    }
    left--;
    if (jobs.at(-1)?.session_id === session_id && ++taken === request.limit) break;
  }
  return { jobs, left };
}

async function cueJobs(actor: Actor, view: View, request: Request, budget: number): Promise<Planned<CuesJob>> {
  let wanted = notesWithoutCues(actor, view);
  if (request.except_repos.length > 0) wanted = wanted.where('repo', 'not in', request.except_repos);
  const page = wanted.selectAll().orderBy('id', 'desc').limit(LESSON_LIMITS.notesPerCall);
  const jobs: CuesJob[] = [];
  for (; ; await giveWay()) {
    const last = jobs.at(-1)?.notes.at(-1);
    const notes = await (last ? page.where('id', '<', last.id) : page).execute();
    while (notes.length > 0 && cuesJobFor(notes).tokens > budget) notes.pop();
    if (notes.length === 0) break;
    jobs.push(cuesJobFor(notes));
    budget -= jobs.at(-1)!.tokens;
  }
  return { jobs, left: (await countRows(wanted)) - sumBy(jobs, ({ notes }) => notes.length) };
}
