// What a lesson must not repeat: the project's memories, and the proposals that are open or were rejected.
import { PREFERENCES_URI } from '../../../protocol/uris.ts';
import type { Actor } from '../../accounts/actor.ts';
import { currentMemories } from '../../memory/read.ts';
import { type View, viewFor } from '../../memory/scopes.ts';
import { cosineWith, packVectors } from '../../models/vectors.ts';
import type { Meaning } from '../../recall/meaning/meaning.ts';
import { queryText, retrieve } from '../../recall/pipeline.ts';
import { MAX_COMPARED_CHARS, type Statement, statementOf } from '../../text/claims/compare.ts';
import { restates } from '../../text/claims/restates.ts';
import type { StoredLesson } from '../proposals/rows.ts';

const MAX_PROPOSALS = 500;
const COMPARED_NOTES = 5;

export interface Known {
  /** A URI, or which kind of proposal it is. */
  name: string;
  text: string;
  /** Packed. */
  vector?: string;
  statement?: Statement;
}

export function viewOfRepo(actor: Actor, repo: string): Promise<View> {
  return viewFor(actor, { repo: repo || undefined });
}

/** Newest first. */
export async function knownProposals({ db, user }: Actor, { repos }: View): Promise<Known[]> {
  const rows = await db
    .selectFrom('proposals')
    .select(['status', 'text', 'lesson'])
    .where('owner_id', '=', user.id)
    .where('repo', 'in', ['', ...repos])
    .where('text', '!=', '')
    .orderBy('id', 'desc')
    .limit(MAX_PROPOSALS)
    .execute();
  return rows.map(({ status, text, lesson }) => ({
    name: status === 'rejected' ? 'a rejected proposal' : 'an open proposal',
    text,
    vector: (JSON.parse(lesson ?? '{}') as Partial<StoredLesson>).vector,
  }));
}

export async function notesLike(
  actor: Actor,
  view: View,
  about: string,
  limit: number,
  meaning: ReturnType<Meaning['of']>,
): Promise<Known[]> {
  const found = await retrieve(actor, { text: queryText(about), view, limit, corpus: 'notes', meaning });
  return found.map(({ memory }) => ({ name: memory.uri, text: memory.text }));
}

/** Line by line, since each is a rule of its own. */
export async function knownPreferences({ db }: Actor, view: View): Promise<Known[]> {
  const rows = await currentMemories(db, view).select('text').where('uri', '=', PREFERENCES_URI).execute();
  const lines = rows.flatMap(({ text }) => text.slice(0, MAX_COMPARED_CHARS).split('\n'));
  return lines.filter((text) => text.trim()).map((text) => ({ name: PREFERENCES_URI, text }));
}

/** Also gives the text's vector, which its proposal keeps. */
export async function findRepeated(
  actor: Actor,
  view: View,
  text: string,
  others: Known[],
  meaning: Meaning,
): Promise<{ repeated?: Known; vector?: string }> {
  const meant = await meaning.of(text, 'request');
  const notes = await notesLike(actor, view, text, COMPARED_NOTES, Promise.resolve(meant));
  for (const note of meant ? notes : []) {
    const found = await meaning.of(note.text, 'request');
    note.vector = found && packVectors([found.vector]);
  }
  const [statement, cosineOf] = [statementOf(text), meant && cosineWith(meant.vector)];
  const repeated = [...notes, ...others].find((known) => {
    known.statement ??= statementOf(known.text.slice(0, MAX_COMPARED_CHARS));
    return restates(statement, known.statement, known.vector ? cosineOf?.(known.vector) : 0);
  });
  return { repeated, vector: meant && packVectors([meant.vector]) };
}
