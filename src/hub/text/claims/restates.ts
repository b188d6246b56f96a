// Whether a new text adds nothing to a known one. It is looser than `compare`, since a model rewords freely.
import { lacking, wordsIn } from './alignment.ts';
import { CIRCUMSTANCES, type Claim } from './claims.ts';
import { compare, type Statement } from './compare.ts';
import { tradePlaces } from './repeats.ts';

const WORD = /(?!(?:because|since|and|so|the)\b)(?<![\p{L}\p{N}])[\p{L}\p{N}]+|[<>=+#]/gu;
const MIN_COSINE = 0.9;
/** The share of the new text's words that one known text has. */
const MIN_CONTAINED = 0.9;

/** `cosine` is that of the local model's vectors, if there are any. */
export function restates(fresh: Statement, known: Statement, cosine = 0): boolean {
  // Other punctuation can make the same words read as other clauses.
  if (wordingOf(fresh) === wordingOf(known)) return true;
  const comparison = compare(fresh, known);
  if (comparison) return comparison.relation === 'repeats';
  const words = wordsIn(fresh.claims);
  const added = lacking(words, wordsIn(known.claims));
  // Vectors hardly tell one name or number from another, or a rule from its opposite.
  if (added.some(({ kind, key }) => kind !== 'plain' || CIRCUMSTANCES.linesOf(key).length > 0)) return false;
  if (fresh.claims.some(denies) !== known.claims.some(denies) || tradePlaces(fresh.claims, known.claims)) return false;
  return cosine >= MIN_COSINE || added.length < (1 - MIN_CONTAINED) * words.length;
}

function wordingOf({ claims }: Statement): string {
  return claims.flatMap(({ text }) => text.toLowerCase().match(WORD) ?? []).join(' ');
}

function denies({ isNegative, words }: Claim): boolean {
  return isNegative || words.some(({ isRejected }) => isRejected);
}
