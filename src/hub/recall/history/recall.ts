// The one past session that a prompt or an error may get, behind the notes.
import { SESSION_SCHEME } from '../../../protocol/history.ts';
import type { JudgedSession } from '../../../protocol/recall.ts';
import { ageOf, oneLine } from '../../../protocol/text.ts';
import type { Actor } from '../../accounts/actor.ts';
import { sessionIndexOf } from '../../db/text-index.ts';
import { passageId, sessionOf } from '../../memory/history/passages.ts';
import { isOfProject, ownSessions, type SessionRow } from '../../memory/history/rows.ts';
import type { View } from '../../memory/scopes.ts';
import { errorKeysOf } from '../../text/error-keys.ts';
import type { QueryMeaning } from '../meaning/meaning.ts';
import { excerptOf } from './excerpt.ts';
import { type Sessions, sizesOf } from './in-view.ts';
import { isRuledOut, rankSessions } from './models.ts';
import { EFFORTS, gatherSessions } from './pool.ts';

const EXCERPT_BYTES = 700;
const FIX_PROBABILITY = 0.8;
const LATEST_FIXES = 200;

export interface RecalledSession extends Pick<JudgedSession, 'evidence' | 'needed' | 'verdict' | 'corrected'> {
  row: SessionRow;
  /** Stands for it among the texts that a context was shown. */
  shownKey: string;
  excerpt(): Promise<string>;
}

export interface Occasion {
  view: View;
  /** The session that asks. */
  session_id?: string;
  /** The user's. */
  threshold?: number;
}

function othersInView(actor: Actor, { view, session_id = '' }: Occasion): Sessions {
  return ownSessions(actor).where(isOfProject(view)).where('session_id', '!=', session_id);
}

export async function sessionForPrompt(
  actor: Actor,
  text: string,
  occasion: Occasion & { meaning: Promise<QueryMeaning | undefined> },
): Promise<RecalledSession | undefined> {
  const sessions = othersInView(actor, occasion);
  const sizes = await sizesOf(sessions);
  if (sizes.size === 0) return undefined;
  const { query, pool } = await gatherSessions(actor.db, {
    text,
    sizes,
    effort: EFFORTS.hook,
    meaning: occasion.meaning,
  });
  const [best] = rankSessions(pool);
  const row = best && (await sessions.selectAll().where('number', '=', best.number).executeTakeFirst());
  if (!row) return undefined;
  // A setting for more reach is about notes, which someone chose to keep.
  const [evidence, needed] = [
    isRuledOut(best.features) ? 0 : best.probability,
    Math.max(best.needed, occasion.threshold ?? 0),
  ];
  return {
    row,
    evidence,
    needed,
    verdict: evidence < needed ? 'weak_match' : 'injected',
    shownKey: row.id,
    excerpt: async () => (await excerptOf(actor.db, query, best.passages, EXCERPT_BYTES)).excerpt,
  };
}

/** The latest session in which a command failed with this error's most telling line, and then worked. */
export async function sessionForError(
  actor: Actor,
  error: string,
  occasion: Occasion,
): Promise<RecalledSession | undefined> {
  const { db } = actor;
  const [key] = errorKeysOf(error);
  const [ids = []] = key ? await sessionIndexOf(db).postings(db, [key]) : [];
  if (ids.length === 0) return undefined;
  const row = await othersInView(actor, occasion)
    .selectAll()
    .where('number', 'in', [...new Set(ids.map(sessionOf))].slice(-LATEST_FIXES))
    .orderBy('ended_at', 'desc')
    .limit(1)
    .executeTakeFirst();
  const id = row && ids.findLast((each) => each < passageId(row.number + 1, 0));
  const fix = id && (await db.selectFrom('past_passages').select('text').where('id', '=', id).executeTakeFirst());
  if (!row || !fix) return undefined;
  const needed = occasion.threshold ?? 0;
  const verdict = FIX_PROBABILITY < needed ? 'weak_match' : 'injected';
  return { row, evidence: FIX_PROBABILITY, needed, verdict, shownKey: key!, excerpt: async () => fixText(fix.text) };
}

/** The agent has the error before it, so only its first line is repeated. */
function fixText(text: string): string {
  const [command, error] = text.split('\n');
  return oneLine(`${command} ${error} ⏎ ${text.slice(text.indexOf('\n\n'))}`);
}

export async function rowOfSession({ row, evidence, excerpt }: RecalledSession): Promise<string> {
  const mark = `past session of ${row.agent}, ${ageOf(row.ended_at)}`.replace(/[[\]|]/g, ' ');
  return oneLine(
    `${evidence.toFixed(2)} | ${SESSION_SCHEME}${row.session_id} | [${mark}] ${row.title}: ${await excerpt()}`.replaceAll(
      '\u0085',
      ' ',
    ),
  );
}

export function toJudgedSession({
  row,
  evidence,
  needed,
  verdict,
  corrected,
}: Omit<RecalledSession, 'excerpt' | 'shownKey'>): JudgedSession {
  const { id, session_id, agent, title, ended_at } = row;
  return { id, session_id, agent, title, ended_at, evidence: Number(evidence.toFixed(3)), needed, verdict, corrected };
}
