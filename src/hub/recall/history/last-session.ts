// The part of boot that says where the last session on this branch ended.
import { type EntryKind, SESSION_SCHEME } from '../../../protocol/history.ts';
import { ageOf, clipBytes, oneLine } from '../../../protocol/text.ts';
import { daysAgo } from '../../../system/time.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { Db } from '../../db/tables.ts';
import type { PastPassage } from '../../memory/history/passages.ts';
import { filesOf } from '../../memory/history/read.ts';
import { isOfProject, ownSessions, passagesIn } from '../../memory/history/rows.ts';
import { titleFrom } from '../../memory/history/titles.ts';
import type { View } from '../../memory/scopes.ts';
import { asOneLine } from './excerpt.ts';

const MAX_DAYS = 30;
/** A greeting and its answer are two. */
const MIN_PASSAGES = 3;
const BYTES = { asked: 200, concluded: 450, files: 200 };
const FILES = 5;

/** The first passage of the session's last entry of that kind. */
export async function endOf(db: Db, session: number, kind: EntryKind): Promise<PastPassage | undefined> {
  const ofKind = passagesIn(db, session).where('kind', '=', kind);
  const lastTurn = ofKind.select('turn').orderBy('id', 'desc').limit(1);
  return ofKind.selectAll().where('turn', '=', lastTurn).orderBy('id').limit(1).executeTakeFirst();
}

/** `handedOffAt` is when the branch's handoff was left. A session that began before then has had its say. */
export async function lastSession(actor: Actor, view: View, ownId = '', handedOffAt = ''): Promise<string | undefined> {
  if (actor.key.kb_id || !view.repo) return undefined;
  const session = await ownSessions(actor)
    .selectAll()
    .where(isOfProject(view))
    .where('branch', '=', view.branch ?? '')
    .where('session_id', '!=', ownId)
    .where('ended_at', '>', daysAgo(MAX_DAYS))
    .where(({ or, eb, exists, selectFrom }) =>
      or([
        eb('passages', '>=', MIN_PASSAGES),
        exists(selectFrom('past_files').select('path').whereRef('session', '=', 'number')),
      ]),
    )
    .orderBy('ended_at', 'desc')
    .limit(1)
    .executeTakeFirst();
  if (!session || session.created_at < handedOffAt) return undefined;
  const { number, agent, ended_at, session_id, title, branch } = session;
  const [asked, concluded] = [await endOf(actor.db, number, 'asked'), await endOf(actor.db, number, 'concluded')];
  const edited = (await filesOf(actor, number, FILES)).filter((file) => file.edited).map(({ path }) => path);
  const line = (label: string, text = '', maxBytes: number): string =>
    text && `${label}: ${clipBytes(asOneLine(text), maxBytes)}`;
  return [
    oneLine(
      `## The last session${branch && ` on ${branch}`}: ${agent}, ${ageOf(ended_at)}, ${SESSION_SCHEME}${session_id}. It is not your task`,
    ),
    line('About', title, BYTES.asked),
    asked &&
      ![oneLine(asked.text), titleFrom(asked.text)].some((text) => text.startsWith(title.replace(/…$/, ''))) &&
      line('Last asked', asked.text, BYTES.asked),
    asked && concluded && concluded.turn < asked.turn
      ? 'It ended without an answer.'
      : line('Ended with', concluded?.text, BYTES.concluded),
    line('Edited', edited.join(', '), BYTES.files),
  ]
    .filter(Boolean)
    .join('\n');
}
