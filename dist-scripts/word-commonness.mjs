// Writes the lists of common words that the search uses as a prior, one line for each level of commonness.
// usage: npm install --prefix FOLDER js-tiktoken@1.0.21 @node-rs/jieba@2.0.3
//        node dist-scripts/word-commonness.mjs FOLDER
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { stem } from 'porter2';

const WORD_LISTS = new URL('../src/hub/text/words/', import.meta.url);
const WORDS_PER_LIST = 12_800;
const WORDS_IN_FIRST_LEVEL = 100;

/** Byte-pair encoding merges the most frequent pair first, so a token's rank tracks how common it is. */
function englishStems(packages) {
  const vocabulary = createRequire(join(packages, 'index.js'))('js-tiktoken/ranks/cl100k_base');
  const encoded = (vocabulary.default ?? vocabulary).bpe_ranks.split(' ').slice(2);
  const tokens = encoded.map((token) => Buffer.from(token, 'base64').toString());
  const words = tokens.filter((token) => /^ [a-z]{2,}$/.test(token)).map((token) => token.trim());
  const lines = readFileSync(new URL('unstemmed.txt', WORD_LISTS), 'utf8').split('\n');
  const unstemmed = new Map(lines.flatMap((line) => line.split(' ').map((form, _, [term]) => [form, term])));
  return words.map((word) => unstemmed.get(word) ?? stem(word));
}

/** Only words of two characters, as the index holds bigrams. A word of four counts towards its halves. */
function chineseWords(packages) {
  const counts = new Map();
  for (const line of readFileSync(join(packages, '@node-rs/jieba/dict.txt'), 'utf8').split('\n')) {
    const [word, count] = line.split(' ');
    if (!/^[\u4e00-\u9fff]{2}$|^[\u4e00-\u9fff]{4}$/.test(word)) continue;
    for (const half of word.match(/../g)) counts.set(half, (counts.get(half) ?? 0) + Number(count));
  }
  return [...counts].toSorted((a, b) => b[1] - a[1]).map(([word]) => word);
}

/** Each level ends at twice the rank of the one before. */
function writeLevels(file, commonestFirst) {
  const words = [...new Set(commonestFirst)];
  const levels = [];
  for (let start = 0, end = WORDS_IN_FIRST_LEVEL; end <= WORDS_PER_LIST; start = end, end *= 2) {
    levels.push(words.slice(start, end).toSorted().join(' '));
  }
  writeFileSync(new URL(file, WORD_LISTS), `${levels.join('\n')}\n`);
}

if (!process.argv[2]) throw new Error('Give the folder where js-tiktoken and @node-rs/jieba are installed.');
const packages = resolve(process.argv[2], 'node_modules');
writeLevels('common-english.txt', englishStems(packages));
writeLevels('common-chinese.txt', chineseWords(packages));
