// Whether two notes say the same.
import { holder, lacking, narrows, wordsIn } from './alignment.ts';
import { CIRCUMSTANCES, type Claim, claimsOf, type Word } from './claims.ts';
import { DIRECTED } from './markers.ts';

/** How many shared words outweigh one that only one note has, and one where each has its own. */
const SHARED_PER_EXTRA = { oneSided: 3, twoSided: 4 };

export function sayTheSame(one: Claim[], other: Claim[]): boolean {
  const [words, otherWords] = [wordsIn(one), wordsIn(other)];
  const [own, otherOwn] = [lacking(words, otherWords), lacking(otherWords, words)];
  const extra = own.length + otherOwn.length;
  const shared = words.length - own.length;
  const isTwoSided = own.length > 0 && otherOwn.length > 0;
  return (
    shared > 0 &&
    shared >= extra * SHARED_PER_EXTRA[isTwoSided ? 'twoSided' : 'oneSided'] &&
    !addsSomething(one, own, otherWords) &&
    !addsSomething(other, otherOwn, words) &&
    !standInOnePlace(words, own, otherWords, otherOwn) &&
    deniesNoMore(one, other) &&
    deniesNoMore(other, one) &&
    !tradePlaces(one, other)
  );
}

function addsSomething(claims: Claim[], own: Word[], otherWords: Word[]): boolean {
  const isShared = holder(otherWords);
  return claims.some((claim) => {
    const added = claim.words.filter((word) => own.includes(word));
    return (
      added.length > 1 ||
      added.length === claim.words.length ||
      added.some((word) => narrows(word, claim, isShared) || CIRCUMSTANCES.linesOf(word.key).length > 0)
    );
  });
}

/** As "passwords" and "tokens" do after "never log". */
function standInOnePlace(words: Word[], own: Word[], otherWords: Word[], otherOwn: Word[]): boolean {
  const neighbour = (all: Word[], word: Word, step: number): string | undefined => all[all.indexOf(word) + step]?.key;
  return own.some((word) =>
    otherOwn.some((other) =>
      [-1, 1].some((step) => neighbour(words, word, step) === neighbour(otherWords, other, step)),
    ),
  );
}

/** Each clause that denies something has its like in the other note. */
function deniesNoMore(one: Claim[], other: Claim[]): boolean {
  const deniedIn = ({ words, isNegative }: Claim): Word[] => words.filter(({ isRejected }) => isNegative || isRejected);
  const isDenied = holder(other.flatMap(deniedIn));
  return one.map(deniedIn).every((denied) => 2 * denied.filter(isDenied).length >= denied.length);
}

/** As in "A before B" and "B before A", or "2 readers and 5 writers" and "5 readers and 2 writers". */
export function tradePlaces(one: Claim[], other: Claim[]): boolean {
  const values = (claims: Claim[]): string =>
    wordsIn(claims)
      .filter(({ kind }) => kind === 'number')
      .map(({ key }) => key)
      .join();
  const shape = (claims: Claim[]): string =>
    wordsIn(claims)
      .map(({ key, kind }) => (kind === 'plain' ? key : ''))
      .join();
  const keys = (claims: Claim[]): string =>
    wordsIn(claims)
      .map(({ key }) => key)
      .join();
  const names = wordsIn(one).filter(({ kind }) => kind !== 'plain').length;
  if (values(one) !== values(other) || (names > 2 && shape(one) === shape(other) && keys(one) !== keys(other)))
    return true;
  const otherSides = sidesIn(other);
  return sidesIn(one).some(({ pivot, left, right }) =>
    otherSides.some(
      (sides) => sides.pivot === pivot && left.some(holder(sides.right)) && right.some(holder(sides.left)),
    ),
  );
}

/** For each word with a direction, the words that stand only before it, and only after it. */
function sidesIn(claims: Claim[]): { pivot: string; left: Word[]; right: Word[] }[] {
  return claims.flatMap(({ text }) =>
    [...text.matchAll(DIRECTED)].slice(0, 2).map(({ 0: pivot, index }) => {
      const [left, right] = [text.slice(0, index), text.slice(index + pivot.length)].map((side) =>
        wordsIn(claimsOf(side)),
      ) as [Word[], Word[]];
      return { pivot: pivot.toLowerCase(), left: lacking(left, right), right: lacking(right, left) };
    }),
  );
}
