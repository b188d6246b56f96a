// Stores past sessions. A session is sent again as it grows, and only the passages that differ are written.
import { chunk, isEqual } from 'es-toolkit';
import { sql } from 'kysely';
import type { SavedSession, SessionDraft } from '../../../protocol/history.ts';
import type { Actor } from '../../accounts/actor.ts';
import { insertAll } from '../../db/bulk.ts';
import { transactOn } from '../../db/locks.ts';
import { readMeta, writeMeta } from '../../db/meta.ts';
import type { Db } from '../../db/tables.ts';
import { dropOutdatedIndex, PassageWriter } from './passage-writer.ts';
import { cleaned, MAX_PASSAGES, passageId, passagesOfTurn, type PastPassage } from './passages.ts';
import { idOfSession, passagesIn, type SessionRow } from './rows.ts';
import { titleFrom } from './titles.ts';

/** A shorter first prompt, such as "hi" or a slash command, makes a poor title. */
const TELLING_BYTES = 20;

export function saveSessions(actor: Actor, drafts: SessionDraft[]): Promise<SavedSession[]> {
  return transactOn(actor.db, ['history'], async (db) => {
    const tx = { ...actor, db };
    await dropOutdatedIndex(tx.db);
    const [writer, saved] = [new PassageWriter(tx.db), [] as SavedSession[]];
    for (const draft of drafts) {
      const { agent, session_id } = draft;
      // Another part of this session must be stored first.
      if (saved.some((each) => each.agent === agent && each.session_id === session_id)) await writer.flush();
      saved.push({ agent, session_id, status: await saveSession(tx, writer, draft) });
    }
    await writer.flush();
    return saved;
  });
}

async function saveSession(
  { db, user }: Actor,
  writer: PassageWriter,
  draft: SessionDraft,
): Promise<SavedSession['status']> {
  const { agent, session_id, from_turn, turns, has_more, repo = '', branch = '' } = draft;
  const id = idOfSession(user.id, draft);
  const stored = await db.selectFrom('past_sessions').selectAll().where('id', '=', id).executeTakeFirst();
  if (!stored && (await db.selectFrom('memories').select('id').where('id', '=', id).executeTakeFirst()))
    return 'forgotten';
  if (from_turn > (stored?.turns ?? 0)) return 'incomplete';

  const number = stored?.number ?? (await nextNumber(db));
  const given = turns.flatMap((turn, index) => passagesOfTurn(turn, from_turn + index));
  const { passages, hasChanged, keepsRest } = await replacePassages(db, writer, number, stored, draft, given);
  const ended_at = new Date(draft.ended_at).toISOString();
  const turnCount =
    keepsRest && has_more ? Math.max(stored?.turns ?? 0, from_turn + turns.length) : from_turn + turns.length;
  const row: SessionRow = {
    id,
    owner_id: user.id,
    created_at: (from_turn === 0 && given[0]?.at) || (stored?.created_at ?? ended_at),
    number,
    agent,
    session_id,
    repo,
    branch,
    ended_at,
    turns: turnCount,
    // A turn that has grown may hold a new lesson.
    learnt_turns: Math.min(stored?.learnt_turns ?? 0, hasChanged?.turn ?? turnCount),
    passages,
    pending: stored?.pending ?? (hasChanged ? 'vectors' : null),
    cwd: cleaned(draft.cwd),
    resume: cleaned(draft.resume),
    title: titleOf(draft, given, stored, hasChanged !== undefined),
  };
  await addFiles(db, number, draft.files, stored !== undefined);
  if (!stored) await db.insertInto('past_sessions').values(row).execute();
  else if (hasChanged || !isEqual(row, { ...stored }))
    await db.updateTable('past_sessions').set(row).where('id', '=', id).execute();
  else return 'unchanged';
  return stored ? 'updated' : 'created';
}

async function nextNumber(db: Db): Promise<number> {
  const number = Number((await readMeta(db, 'session_number')) ?? 0) + 1;
  await writeMeta(db, 'session_number', String(number));
  return number;
}

interface Replaced {
  passages: number;
  /** The first passage that differs. */
  hasChanged?: Pick<PastPassage, 'turn'>;
  keepsRest: boolean;
}

async function replacePassages(
  db: Db,
  writer: PassageWriter,
  number: number,
  stored: SessionRow | undefined,
  { from_turn, turns, has_more }: SessionDraft,
  given: Omit<PastPassage, 'id'>[],
): Promise<Replaced> {
  const later = passagesIn(db, number).select(['id', 'turn', 'hash']).where('turn', '>=', from_turn).orderBy('id');
  const old = stored ? await later.execute() : [];
  const start = (stored?.passages ?? 0) - old.length;
  const fresh = given
    .slice(0, MAX_PASSAGES - start)
    .map((each, index) => ({ ...each, id: passageId(number, start + index) }));
  // Later turns keep their ids only if these take as many passages as before.
  const keepsRest =
    Boolean(has_more) && old.filter(({ turn }) => turn < from_turn + turns.length).length === fresh.length;
  const replaced = keepsRest ? old.slice(0, fresh.length) : old;
  const removed = replaced.filter(({ hash }, index) => fresh[index]?.hash !== hash);
  const added = fresh.filter(({ hash }, index) => replaced[index]?.hash !== hash);
  const isIndexed = stored?.pending !== 'terms';
  await writer.remove(
    removed.map(({ id }) => id),
    isIndexed,
  );
  writer.add(added, isIndexed);
  return { passages: start + (keepsRest ? old.length : fresh.length), hasChanged: added[0] ?? removed[0], keepsRest };
}

function titleOf(
  draft: SessionDraft,
  given: Omit<PastPassage, 'id'>[],
  stored: SessionRow | undefined,
  hasChanged: boolean,
): string {
  const isSettled = stored && Buffer.byteLength(stored.title) >= TELLING_BYTES && (!draft.title || !hasChanged);
  // One that a purge has blanked stays so.
  if (isSettled || stored?.title.includes('***')) return stored.title;
  const openings = given.filter(({ kind }) => kind === 'asked' || kind === 'planned').map(({ text }) => text);
  const opening = openings.find((text) => Buffer.byteLength(text) >= TELLING_BYTES);
  const title = cleaned(draft.title ?? '') || opening || stored?.title || openings[0] || given[0]?.text || '';
  return titleFrom(title);
}

async function addFiles(db: Db, session: number, files: SessionDraft['files'], mayHaveSome: boolean): Promise<void> {
  const edits = new Map<string, number>();
  for (const { path, edited } of files) edits.set(path, Math.max(edits.get(path) ?? 0, Number(edited)));
  const rows = [...new Map([...edits].map(([path, edited]) => [cleaned(path), edited]))].map(([path, edited]) => ({
    session,
    path,
    edited,
  }));
  if (!mayHaveSome) return insertAll(db, 'past_files', rows);
  for (const some of chunk(rows, 200))
    await db
      .insertInto('past_files')
      .values(some)
      .onConflict((conflict) =>
        conflict
          .columns(['session', 'path'])
          .doUpdateSet({ edited: 1 })
          .where(sql`excluded.edited`, '=', 1),
      )
      .execute();
}
