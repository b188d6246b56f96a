// How a newer note stands to an older one. It goes by words alone, and when in doubt takes both to hold.
import { holder, lacking, qualifyDifferently, wordsIn } from './alignment.ts';
import { CIRCUMSTANCES, type Claim, claimsOf, type Word } from './claims.ts';
import { contradiction, isRevision } from './contradictions.ts';
import { sayTheSame } from './repeats.ts';

/** A longer note says too many things for one of them to replace it. */
export const MAX_COMPARED_CHARS = 4000;
const [FEW_WORDS, FEW_CLAIMS, MAX_CLAIMS] = [4, 4, 12];
/** Of the shorter note's words, unless the newer says that something changed. */
const MIN_SHARED = 0.4;

export interface Statement {
  claims: Claim[];
  /** Of a title that was given, which may be all that names the subject. */
  title: Word[];
  /** Of the title, the tags and the URI. */
  labels: Word[];
}

export interface Comparison {
  /** `replaces` leaves nothing of the older note standing, and `updates` may. */
  relation: 'repeats' | 'replaces' | 'updates';
  /** The newer note itself says that something changed. */
  isAnnounced: boolean;
  similarity: number;
}

export function statementOf(text: string, title = '', labels: string[] = []): Statement {
  const titleWords = wordsIn(claimsOf(title));
  return { claims: claimsOf(text), title: titleWords, labels: [...titleWords, ...wordsIn(claimsOf(labels.join(' ')))] };
}

/** Undefined if both hold. */
export function compare(newer: Statement, older: Statement): Comparison | undefined {
  const [newWords, oldWords] = [wordsIn(newer.claims), wordsIn(older.claims)];
  const shared = newWords.length - lacking(newWords, oldWords).length;
  if (areForOtherCases(newer, older)) return undefined;
  const similarity = Math.min(1, shared / (newWords.length + oldWords.length - shared) || 0);
  const isAnnounced = newer.claims.some(({ saysChange }) => saysChange);
  const areTitledApart = haveOtherTitles(newer, older);
  if (sayTheSame(newer.claims, older.claims)) {
    // Under two titles, a few words may say two things.
    const isFor = (one: Statement, other: Statement): boolean =>
      lacking(one.title, other.labels).some(({ role }) => role === 'for');
    const isApart = shared < FEW_WORDS && (areTitledApart || isFor(newer, older) || isFor(older, newer));
    return isApart ? undefined : { relation: 'repeats', isAnnounced, similarity };
  }
  const fewest = Math.min(newWords.length, oldWords.length);
  const isAlike = !areTitledApart && shared >= MIN_SHARED * (fewest - 2);
  if (!isAlike && !isAnnounced) return undefined;
  // Among the many clauses of long notes, two are loosely alike by chance.
  const isLoose = similarity >= MIN_SHARED || older.claims.length <= FEW_CLAIMS;

  const [newClaims, oldClaims] = [newer.claims.slice(0, MAX_CLAIMS), older.claims.slice(0, MAX_CLAIMS)];
  // A clause with words of its own may be the subject of those that follow: "**Uploads** — the limit is 10".
  const [newOpening, oldOpening] = [firstUnshared(newClaims, oldWords), firstUnshared(oldClaims, newWords)];
  const verdicts = oldClaims.map((old, oldPlace) =>
    newClaims.map((claim, place) => {
      const isApart = !claim.saysChange && oldPlace > oldOpening;
      const isTail = !isAnnounced && place > newOpening && !claim.words.every(({ isRejected }) => isRejected);
      const verdict = isApart || isTail ? undefined : contradiction(claim, old);
      return isLoose || verdict === 'exact' ? verdict : undefined;
    }),
  );
  if (!verdicts.flat().some(Boolean) && (areTitledApart || !isRevision(newWords, oldWords))) return undefined;
  const isWhole = older.claims.every(
    ({ words }, place) => verdicts[place]?.includes('exact') || words.every(holder(newWords)),
  );
  const isSure = isWhole && verdicts.flat().includes('exact');
  return { relation: isSure ? 'replaces' : 'updates', isAnnounced, similarity };
}

function firstUnshared(claims: Claim[], others: Word[]): number {
  const isShared = holder(others);
  const place = claims.findIndex(({ words }) => !words.every(isShared));
  return place < 0 ? Infinity : place;
}

export function seemsToUpdate(newer: string, older: string): boolean {
  if (Math.max(newer.length, older.length) > MAX_COMPARED_CHARS) return false;
  return (compare(statementOf(newer), statementOf(older))?.relation ?? 'repeats') !== 'repeats';
}

/** One is about staging and the other about production, or the newer makes an exception for one of them. */
function areForOtherCases(newer: Statement, older: Statement): boolean {
  const cases = (words: Word[]): string[] =>
    words.map(({ key }) => key).filter((key) => CIRCUMSTANCES.linesOf(key).length > 0);
  const casesOf = ({ claims, labels }: Statement): string[] => cases([...wordsIn(claims), ...labels]);
  const [newCases, oldCases] = [casesOf(newer), casesOf(older)];
  const isRivalled = (key: string): boolean =>
    oldCases.some((old) => CIRCUMSTANCES.shareLine(key, old) && !newCases.includes(old));
  const opening = cases(newer.claims[0]?.words ?? []);
  return (
    newCases.some((key) => !oldCases.includes(key) && (opening.includes(key) || isRivalled(key))) ||
    qualifyDifferently(newer.title, older.title)
  );
}

/** Each has a title of which the other note has no word. */
function haveOtherTitles(one: Statement, other: Statement): boolean {
  const isForeign = ({ title }: Statement, { claims, labels }: Statement): boolean =>
    title.length > 0 && !title.some(holder([...wordsIn(claims), ...labels]));
  return isForeign(one, other) && isForeign(other, one);
}
