// The ways in which a newer claim takes the place of an older one.
import { isCommon, isUnspaced } from '../commonness.ts';
import { holder, lacking, narrows, qualifyDifferently } from './alignment.ts';
import { ALTERNATIVES, type Claim, type Word } from './claims.ts';

const REVISION = { minWords: 7, subjectWords: 3 };

/** `exact` if the two differ in nothing else. */
export type Contradiction = 'exact' | 'likely' | undefined;

export function contradiction(newer: Claim, older: Claim): Contradiction {
  if (newer.isAddition || qualifyDifferently(newer.words, older.words)) return undefined;
  return rejects(newer, older) ?? reverses(newer, older) ?? changesValue(newer, older);
}

const kept = ({ words }: Claim): Word[] => words.filter(({ isRejected }) => !isRejected);
const rejected = ({ words }: Claim): Word[] => words.filter(({ isRejected }) => isRejected);
const isValue = ({ role }: Word): boolean => role !== undefined && role !== 'for';
const isSpecific = ({ kind }: Word): boolean => kind !== 'plain';
/** Such as a tool whose name has no capital. */
const isRare = ({ key }: Word): boolean => !isUnspaced(key) && !isCommon(key);

/** "Use yarn", and then "We moved from yarn to pnpm". */
function rejects(newer: Claim, older: Claim): Contradiction {
  const given =
    newer.isNegative && newer.saysChange && rejected(newer).length === 0
      ? newer.words.filter((word) => isValue(word) && isSpecific(word))
      : rejected(newer);
  const names = given.filter(isSpecific);
  const essential = names.length > 0 ? names : given;
  if (older.isNegative || essential.length === 0 || !essential.every(holder(kept(older)))) return undefined;
  const rest = newer.words.filter((word) => !given.includes(word));
  const successors = rest.filter((word) => isValue(word) && isSpecific(word));
  // The older note knows of the successor already.
  if (successors.length > 0 && successors.every(holder(older.words))) return undefined;
  const subject = rest.filter((word) => !successors.includes(word) && (!isValue(word) || newer.isNegative));
  const isShared = holder(older.words);
  const unshared = subject.filter((word) => !isShared(word));
  if (
    unshared.length > 0 &&
    ((unshared.length === subject.length && !rest.some(isShared)) || unshared.some(({ role }) => role === 'for'))
  )
    return undefined;
  const isNamed = names.some(({ kind }) => kind === 'name');
  const hasSubject = rest.some(isShared);
  if (!hasSubject && !(newer.saysChange ? isNamed || essential.length > 1 : essential.some(isListed))) return undefined;
  // "Redis needs a password" mentions Redis, and "The cache is Redis" chooses it.
  const chooses = kept(older).some((word) => isValue(word) && holder(essential)(word));
  if (!newer.saysChange && !chooses) return undefined;
  return chooses && unshared.length === 0 && (hasSubject || successors.length > 0 || newer.isNegative)
    ? 'exact'
    : 'likely';
}

function isListed({ key }: Word): boolean {
  return ALTERNATIVES.linesOf(key).length > 0;
}

/** "Use semicolons", and then "Do not use semicolons", or the reverse. */
function reverses(newer: Claim, older: Claim): Contradiction {
  if (newer.isNegative === older.isNegative || rejected(newer).length > 0) return undefined;
  const [added, more] = [lacking(newer.words, kept(older)), lacking(older.words, newer.words)];
  // "No longer triggered by tags" may have another verb than "by pushing a tag".
  const spare = newer.saysChange && newer.words.length > 3 ? 1 : 0;
  if (added.length > spare || added.some((word) => narrows(word, newer, holder(older.words)))) return undefined;
  if (added.length + more.length === 0) return 'exact';
  const isShared = holder(newer.words);
  const isCovered = newer.saysChange || (newer.isNegative && !more.some((word) => narrows(word, older, isShared)));
  return isCovered && more.length <= newer.words.length ? 'likely' : undefined;
}

/** "The port is 5433", and then "The port is 6543". */
function changesValue(newer: Claim, older: Claim): Contradiction {
  if (newer.isNegative || older.isNegative) return undefined;
  const [newWords, oldWords] = [kept(newer), kept(older)];
  const [added, removed] = [lacking(newWords, oldWords), lacking(oldWords, newWords)];
  const [newValue, oldValue] = [
    valueAmong(added, newer, newer.saysChange),
    valueAmong(removed, older, newer.saysChange),
  ];
  const rivalry = rivalryOf(newValue, oldValue, newer);
  if (
    !rivalry ||
    (!newer.saysChange && (newer.isOneOfMany || older.isOneOfMany) && newValue.every(({ kind }) => kind !== 'number'))
  )
    return undefined;

  const shared = newWords.length - added.length;
  const [newRest, oldRest] = [
    added.filter((word) => !newValue.includes(word)),
    removed.filter((word) => !oldValue.includes(word)),
  ];
  if (shared === 0 && (rivalry !== 'exact' || !newValue.some(isListed))) return undefined;
  if (newRest.some((word) => narrows(word, newer, holder(oldWords)))) return undefined;
  if (newer.saysChange) {
    if (
      newRest.length > shared ||
      (shared < 2 && ![newValue, oldValue].every((value) => value.some(isSpecific))) ||
      (newRest.some(({ role }) => !role) && oldRest.some(({ role }) => !role))
    )
      return undefined;
  } else if (
    (newRest.length > 0 && oldRest.length > 0) ||
    2 * (newRest.length + oldRest.length) > shared ||
    oldRest.some((word) => narrows(word, older, holder(newWords)))
  )
    return undefined;
  return newRest.length + oldRest.length === 0 && (rivalry === 'exact' || newer.saysChange) ? 'exact' : 'likely';
}

/** A long text that is the same but for one number or one moved path, which is not in its subject. */
export function isRevision(newer: Word[], older: Word[]): boolean {
  if (newer.length !== older.length || newer.length < REVISION.minWords) return false;
  const [place = 0, ...others] = newer.flatMap(({ key }, index) => (key === older[index]!.key ? [] : index));
  const [word, old] = [newer[place]!, older[place]!];
  if (others.length > 0 || place < REVISION.subjectWords || word.role === 'for') return false;
  const nameOf = ({ key }: Word): string | undefined => key.split('/').findLast(Boolean);
  return word.kind === old.kind && (word.kind === 'number' || nameOf(word) === nameOf(old));
}

/** The first run of differing words that stands where a value does. In "worker 2 is idle", the number names the subject. */
function valueAmong(differing: Word[], claim: Claim, mayBePlain: boolean): Word[] {
  const { words } = claim;
  const isMeasure = (word: Word): boolean =>
    word.kind === 'number' && (word.key.includes(' ') || (word === words.at(-1) && word.role !== 'for'));
  const first =
    differing.find((word) => isMeasure(word) || (isValue(word) && isSpecific(word))) ??
    differing.find(
      (word) => isValue(word) && (mayBePlain || (isRare(word) && word === words.at(-1)) || isChineseName(word, claim)),
    );
  if (!first) return [];
  const value = [first];
  for (const word of words.slice(words.indexOf(first) + 1)) {
    if (!word.isJoined || !differing.includes(word)) break;
    value.push(word);
  }
  return value;
}

/** Chinese has no capitals, so a name is known by its place: after 是, to the end. */
function isChineseName({ role, key }: Word, { text }: Claim): boolean {
  return role === 'is' && new RegExp('是\\p{sc=Han}{2,3}$', 'u').test(text) && text.slice(-3).includes(key);
}

/** Whether the two values can fill one place, and only one of them at a time. */
function rivalryOf([newer]: Word[], [older]: Word[], claim: Claim): Contradiction {
  if (!newer || !older || (newer.kind === 'number') !== (older.kind === 'number')) return undefined;
  if (newer.kind === 'number' || ALTERNATIVES.shareLine(newer.key, older.key)) return 'exact';
  if (isListed(newer) && isListed(older)) return undefined;
  if (claim.saysChange)
    return newer.kind === older.kind || newer.role === 'is' || newer.role === older.role ? 'likely' : undefined;
  const isPath = ({ key }: Word): boolean => key.includes('/');
  // A project uses many things, but only one for a purpose.
  const hasPurpose = claim.words.at(-1)!.role !== 'use';
  // A thing is in one place, but it may work or sell in many.
  const isInOneOfMany = /\bin\b/.test(claim.text) && !/\b(?:is|are|lives?)\b/.test(claim.text);
  return newer.role === older.role && isPath(newer) === isPath(older) && hasPurpose && !isInOneOfMany
    ? 'likely'
    : undefined;
}
