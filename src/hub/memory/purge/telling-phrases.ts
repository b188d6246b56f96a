// What gives a purged memory away in a prompt or a log, which seldom repeat it word for word.
import { windowed } from 'es-toolkit';
import { CORPORA } from '../../db/corpora.ts';
import type { Db } from '../../db/tables.ts';
import { textIndexOf } from '../../db/text-index.ts';
import { isEveryday, isVague, priorRarity } from '../../text/commonness.ts';
import { termsOfWord, type Token, tokensOf } from '../../text/tokens.ts';

const MAX_PHRASES = 500;
const MAX_CHARS = 100_000;
const MIN_RARITY = 0.6;
const MIN_BYTES = 4;
const RUN_CHARS = 4;
const YEAR = /^(19|20)\d\d$/;

/**
 * Its rare words that no other memory has, each also with its neighbour, and any three words or four Chinese characters
 * in a row. Call it once the memory has left the index.
 */
export async function tellingPhrases(db: Db, texts: string[]): Promise<string[]> {
  const tokens = tokensOf([...new Set(texts)].join('\n').slice(0, MAX_CHARS));
  const rare = new Map(tokens.flatMap(termsOf).filter(([written, term]) => isRare(written, term)));
  const candidates = [...rare].sort(([, a], [, b]) => priorRarity(b) - priorRarity(a)).slice(0, MAX_PHRASES);
  const known = await termsInIndex(
    db,
    candidates.map(([, term]) => term),
  );
  const words = candidates.filter(([, term]) => !known.has(term));
  const unique = new Set(words.map(([written]) => written));

  const pairs = wordsInRow(tokens, 2).filter((pair) => pair.every(isContent) && pair.some((word) => unique.has(word)));
  const triples = wordsInRow(tokens, 3).filter((triple) => triple.filter(isContent).length > 1);
  const runs = tokens.flatMap(({ kind, text }) => (kind === 'run' ? charactersInRow(text, RUN_CHARS) : []));
  const phrases = [...words.flat(), ...[...pairs, ...triples].map((each) => each.join(' ')), ...runs];
  return [...new Set(phrases)].filter((phrase) => !isTooShort(phrase)).slice(0, MAX_PHRASES);
}

function termsOf({ kind, text }: Token): [written: string, term: string][] {
  if (kind === 'run') return charactersInRow(text, 2).map((pair) => [pair, pair]);
  const words = kind === 'word' ? [text, ...text.split(/[._-]+/)] : [];
  return words.filter(isContent).map((word) => [word, termsOfWord(word).whole!]);
}

function isRare(written: string, term: string): boolean {
  return (
    priorRarity(term) >= MIN_RARITY &&
    !isEveryday(term) &&
    !isVague(term) &&
    !isTooShort(written) &&
    !YEAR.test(written)
  );
}

function isTooShort(phrase: string): boolean {
  return Buffer.byteLength(phrase.replaceAll(' ', '')) < MIN_BYTES;
}

function isContent(word: string): boolean {
  return termsOfWord(word).whole !== undefined;
}

function wordsInRow(tokens: Token[], count: number): string[][] {
  const rows = windowed(tokens, count).filter((row) => row.every(({ kind }) => kind === 'word'));
  return rows.map((row) => row.map(({ text }) => text));
}

function charactersInRow(run: string, count: number): string[] {
  return windowed([...run], count).map((characters) => characters.join(''));
}

async function termsInIndex(db: Db, terms: string[]): Promise<Set<string>> {
  const known = new Set<string>();
  for (const corpus of CORPORA) {
    const postings = await textIndexOf(db).postings(
      db,
      corpus,
      terms.map((term) => ({ term })),
    );
    for (const [index, { anywhere }] of postings.entries()) if (anywhere.length > 0) known.add(terms[index]!);
  }
  return known;
}
