// What boot says of a note in a few words, and of many notes in one line.
import { withoutImageData } from '../../protocol/data-uris.ts';
import { oneLine } from '../../protocol/text.ts';
import { groupBy } from '../../system/collections.ts';
import type { Row } from '../db/tables.ts';
import { hasOwnTitle, slugOf } from '../memory/naming.ts';
import { isEveryday, isUnspaced, isVague, priorRarity } from '../text/commonness.ts';
import { segment } from '../text/segment.ts';
import { isTechnical } from '../text/synonyms.ts';
import { stemOf, STOP_WORDS, tokensOf } from '../text/tokens.ts';

/** For the words of the URI and the gist together. A Chinese character takes three, and says as much as three letters. */
const GIST_BYTES = 66;
/** A title or a first sentence of this length names its subject. */
const TELLING_BYTES = 30;
const MIN_GIST_BYTES = 12;
const TOPIC_CHARS = 120;
const MAX_TOPIC_BYTES = 30;
const MAX_TOPICS = 20;
const RARE = 0.8;

const LETTER = /[\p{L}\p{N}\p{M}]/gu;
const SENTENCE_END = /(?<=\S{3})[.;!?](?= |$)|[。；！？]/g;
const LOOSE_START = /^[\s.,;:!?)\]"'”—–，。；：！？、）」-]+/;
const LOOSE_END = /[\s.,;:([“—–，。；：、（「-]+$/;
/** The first few characters of a Chinese clause, or one after a space. */
const CLAUSE_STUB = /[，。；：、（]\p{sc=Han}{1,3}$| \p{sc=Han}$/u;

type Note = Pick<Row<'memories'>, 'title' | 'text' | 'tags'>;

/** What to show after `ref`, without the words that it already holds. A title that other notes share tells nothing. */
export function gistOf(note: Note, ref: string, isTitleShared: boolean): string {
  const title = hasOwnTitle(note) && !isTitleShared ? plain(note.title) : '';
  const opening = plain(note.text);
  const isRepeated = lettersOf(opening).startsWith(lettersOf(title));
  const whole = Buffer.byteLength(title) >= TELLING_BYTES ? title : isRepeated ? opening : `${title}: ${opening}`;
  const slug = slugOf(note.title);
  const held = ref.includes(`/${slug}`) ? whole.slice(0, lengthSpelling(whole, lettersOf(slug))) : '';
  const ends = [...whole.matchAll(SENTENCE_END)].map(({ index }) => index);
  const end = ends.find((index) => Buffer.byteLength(whole.slice(0, index)) >= TELLING_BYTES);
  // Notes that begin alike differ only in what follows.
  const rest = whole.slice(held.length, isTitleShared && held ? undefined : end).replace(LOOSE_START, '');
  const room = GIST_BYTES - (isTitleShared ? 0 : Buffer.byteLength(held));
  return Buffer.byteLength(rest) > room && room < MIN_GIST_BYTES ? '' : clipWords(rest, room);
}

/** On one line, and without the Markdown that would only take room. */
function plain(text: string): string {
  const prose = withoutImageData(text)
    .replace(/^\s*---\r?\n.*?\n---\r?\n/s, '')
    .slice(0, 400)
    .replace(/^[ \t]*(?:(?:```|~~~).*|#+ |[-*>] |\d+\. )/gm, '')
    .replace(/!?\[([^\]\n]*)\]\([^)\n]*\)/g, '$1')
    .replace(/`|(?<![/*])\*\*(?![/*])/g, '');
  return oneLine(prose.replace(/\p{Cc}/gu, ' ')).toWellFormed();
}

function lettersOf(text: string): string {
  return (text.normalize('NFKC').toLowerCase().match(LETTER) ?? []).join('');
}

/** The length of the start of `text` that has just these letters, or 0 if it starts otherwise. */
function lengthSpelling(text: string, letters: string): number {
  let seen = '';
  for (const { 0: letter, index } of text.matchAll(LETTER)) {
    seen += lettersOf(letter);
    const end = index + letter.length;
    // "Quick Grid" does not spell the start of "QuickGridView".
    if (seen === letters) return /^[a-z]{2}/i.test(text.slice(end - 1)) ? 0 : end;
    if (!letters.startsWith(seen)) break;
  }
  return 0;
}

/** Cuts between words, where there are any. The list's heading says that lines are cut, so no mark is spent on it. */
function clipWords(text: string, maxBytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, maxBytes)));
  const start = text.slice(0, read);
  const isInWord = /[!-~\p{sc=Latin}\p{sc=Cyrillic}]/u.test(text[read] ?? '');
  const words = isInWord ? start.replace(/[!-~\p{sc=Latin}\p{sc=Cyrillic}]{1,24}$/u, '') : start;
  if (read === text.length) return text.replace(LOOSE_END, '');
  const kept = words.replace(CLAUSE_STUB, '').trimEnd().split(' ');
  while (kept.length > 0 && saysNothing(kept.at(-1)!)) kept.pop();
  return kept.join(' ').replace(LOOSE_END, '');
}

function saysNothing(word: string): boolean {
  return lettersOf(word) === '' || STOP_WORDS.has(word);
}

/** The tags and distinctive words that most of these notes share, commonest first. */
export function topicsOf(notes: Note[]): string[] {
  const mentions = notes.flatMap((note, index) => {
    const tags = (JSON.parse(note.tags) as string[]).map((name) => ({ name, weight: 3 }));
    const named = hasOwnTitle(note) ? distinctiveWords(note.title.slice(0, TOPIC_CHARS)) : [];
    const said = distinctiveWords(note.text.slice(0, TOPIC_CHARS));
    return [...tags, ...named.map((name) => ({ name, weight: 1.5 })), ...said.map((name) => ({ name, weight: 1 }))]
      .filter(({ name }) => name && Buffer.byteLength(name) <= MAX_TOPIC_BYTES)
      .map((mention) => ({ ...mention, index }));
  });
  return [...groupBy(mentions, ({ name }) => stemOf(name.toLowerCase())).values()]
    .map((same) => [...groupBy(same, ({ index }) => index).values()].map(([strongest]) => strongest!))
    .map((each) => ({ name: each[0]!.name, score: each.reduce((sum, { weight }) => sum + weight, 0) }))
    .filter(({ score }) => score >= 2)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_TOPICS)
    .map(({ name }) => name);
}

function distinctiveWords(text: string): string[] {
  const words = tokensOf(text).flatMap(({ kind, text: token }) => {
    if (kind === 'run')
      return segment(token).flatMap((piece) => (piece.stop || piece.text.length < 2 ? [] : piece.text));
    return kind === 'word' && /^\p{L}{3}/u.test(token) && !STOP_WORDS.has(token.toLowerCase()) ? token : [];
  });
  return words.filter((word) => {
    const stem = stemOf(word.toLowerCase());
    if (isEveryday(stem) || isVague(stem)) return false;
    const rarity = priorRarity(stem);
    // Two Chinese characters that no list knows are seldom a word.
    return isTechnical(stem) || (rarity >= RARE && (rarity < 1 || !isUnspaced(stem)));
  });
}
