// Overrules the gate where the user has corrected the same subject, or a close one.
import { partition, uniqBy } from 'es-toolkit';
import type { Corrected } from '../../../protocol/recall.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { Row } from '../../db/tables.ts';
import type { View } from '../../memory/scopes.ts';
import { cosineWith } from '../../models/vectors.ts';
import { isEveryday, isVague } from '../../text/commonness.ts';
import { likenessTo, printOf } from '../../text/word-prints.ts';
import { type Candidate, loadCandidates } from '../candidates.ts';
import { judge, newPlaces } from '../gate.ts';
import type { RecalledSession } from '../history/recall.ts';
import { matchesLookup } from '../retrievers/retriever.ts';
import { type Judged, linesOf } from '../updates.ts';
import { isSame, type Subject } from './subject.ts';

/** The newest of one repository and phase. Each prompt is compared with them all. */
const MAX_HEEDED = 500;
/** The least likeness in words, and the least cosine of the local model's vectors. Either is enough. */
const CLOSE = { words: 0.6, meaning: 0.85 };
/** An agent is shown the score, and would skip a row that has the gate's own. */
const WANTED_SCORE = 0.9;

export type Heeded = Row<'corrections'> & { isSame: boolean };

/** For each memory, the correction that is closest to the subject, if any is close. */
export async function correctionsFor({ db, user }: Actor, view: View, subject: Subject): Promise<Heeded[]> {
  const rows = await db
    .selectFrom('corrections')
    .selectAll()
    .where((where) => where.and({ owner_id: user.id, phase: subject.phase }))
    .where('repo', 'in', ['', ...view.repos])
    .orderBy('id', 'desc')
    .limit(MAX_HEEDED)
    .execute();
  const cosine = subject.vector && cosineWith(subject.vector);
  const likeness = likenessTo(subject.words ?? '');
  const margin = (value = 0, least: number): number => (value - least) / (1 - least);
  const closenessOf = (row: Row<'corrections'>): number =>
    isSame(row, subject)
      ? 2
      : Math.max(margin(likeness(row.words), CLOSE.words), margin(cosine?.(row.vector), CLOSE.meaning));
  const close = rows
    .map((row) => ({ row, closeness: closenessOf(row) }))
    .filter(({ closeness }) => closeness >= 0)
    .sort((a, b) => b.closeness - a.closeness);
  return uniqBy(close, ({ row }) => row.memory_id).map(({ row }) => ({ ...row, isSame: isSame(row, subject) }));
}

/** What should have come up goes first. What was wrong leaves its place to the next that passed the gate. */
export async function heed(
  actor: Actor,
  { view, text }: { view: View; text: string },
  judged: Judged[],
  corrections: Heeded[],
): Promise<Judged[]> {
  if (corrections.length === 0) return judged;
  const [missed, wrong] = partition(corrections, ({ signal }) => signal === 'missed');
  const wanted: Judged[] = [];
  for (const correction of missed) {
    const found = judged.find(({ candidate }) => candidate.memory.id === correction.memory_id);
    const candidate = found?.candidate ?? (await load(actor, view, text, correction));
    if (!candidate) continue;
    const { probability, needed } = found ?? judge([candidate.features])[0]!;
    for (const each of await currentFor(actor, view, candidate, correction))
      wanted.push({
        candidate: { ...each, score: Math.max(each.score, WANTED_SCORE) },
        probability,
        needed,
        verdict: 'injected',
        twins: [],
        corrected: reasonOf(correction),
      });
  }
  const takesPlace = newPlaces();
  return uniqBy([...wanted, ...judged], ({ candidate }) => candidate.memory.id).map((each) => {
    const { candidate, verdict } = each;
    if (verdict !== 'injected' && verdict !== 'outranked') return each;
    const against = wrong.find(({ memory_id }) => memory_id === candidate.memory.id);
    if (against && !hasNewReason(candidate, against))
      return { ...each, verdict: 'marked_wrong', corrected: reasonOf(against) };
    return { ...each, verdict: takesPlace(candidate.features.corpus) ? 'injected' : 'outranked' };
  });
}

/** Only the session that came closest is judged, so only that one can be corrected. */
export function heedForSession(session: RecalledSession, corrections: Heeded[]): RecalledSession {
  const correction = corrections.find(({ memory_id }) => memory_id === session.row.id);
  if (!correction || (correction.signal === 'wrong' && session.verdict !== 'injected')) return session;
  const verdict = correction.signal === 'wrong' ? 'marked_wrong' : 'injected';
  return { ...session, verdict, corrected: reasonOf(correction) };
}

function reasonOf({ id, signal, isSame: is_same }: Heeded): Corrected {
  return { id, signal, is_same };
}

/** Undefined if it is forgotten, or out of view. */
async function load(actor: Actor, view: View, text: string, correction: Heeded): Promise<Candidate | undefined> {
  const passages = await actor.db
    .selectFrom('passages')
    .select(['id', 'start'])
    .where('memory_id', '=', correction.memory_id)
    .where(matchesLookup({ view }))
    .orderBy('start')
    .execute();
  const passage = passages.findLast(({ start }) => start <= correction.start) ?? passages[0];
  return passage && (await loadCandidates(actor, text, [passage.id]))[0];
}

/** A note that replaces it comes in its place, unless that was there already when the user asked for the older one. */
async function currentFor(actor: Actor, view: View, wanted: Candidate, { created_at }: Heeded): Promise<Candidate[]> {
  const { current } = (await linesOf(actor, { view }, [wanted]))[0]!;
  return current[0]!.memory.updated_at > created_at ? current : [wanted];
}

/** A close prompt that names something in the note, which the corrected one did not, may be where the note is right. */
function hasNewReason({ matches }: Candidate, correction: Heeded): boolean {
  return (
    !correction.isSame &&
    matches.some(
      ({ queryTerm: { kind, term }, variant }) =>
        (kind === 'word' || kind === 'identifier') &&
        variant.similarity === 1 &&
        !isEveryday(term) &&
        !isVague(term) &&
        !correction.words.includes(printOf(term, correction.owner_id)),
    )
  );
}
