// Reads a note as claims: clauses of words, with what each affirms, denies or says has changed.
import { segment } from '../segment.ts';
import { isCommon, isProduct } from '../commonness.ts';
import { synonymsOf } from '../synonyms.ts';
import { STOP_WORDS, stemOf, termsOfWord } from '../tokens.ts';
import alternativeList from '../words/alternatives.txt';
import circumstanceList from '../words/circumstances.txt';
import fillerList from '../words/filler.txt';
import {
  ADDITION,
  CHANGE,
  CLAUSE_END,
  NEGATION,
  ONE_OF_MANY,
  REJECTIONS,
  RELATIONS,
  type Role,
  ROLES,
  UNITS,
} from './markers.ts';

export interface Word {
  /** Equal for forms of one word, and for a listed word's other names. */
  key: string;
  kind: 'number' | 'name' | 'plain';
  /** Absent in the subject. */
  role?: Role;
  /** Whether it follows the word before it with nothing in between. */
  isJoined: boolean;
  /** As X is in "instead of X" and "moved from X". */
  isRejected: boolean;
}

export interface Claim {
  text: string;
  words: Word[];
  isNegative: boolean;
  saysChange: boolean;
  isAddition: boolean;
  isOneOfMany: boolean;
}

/** Lines of words that exclude each other. `a/b` are names of one thing. */
class Sets {
  readonly keys = new Map<string, string>();
  private readonly lines = new Map<string, number[]>();

  constructor(list: string) {
    for (const [line, members] of list.trim().split('\n').entries())
      for (const names of members.split(' ').map((member) => member.split('/'))) {
        const key = keyOf(names[0]!);
        for (const name of names) this.keys.set(name, key);
        this.lines.set(key, [...this.linesOf(key), line]);
      }
  }

  linesOf(key: string): number[] {
    return this.lines.get(key) ?? [];
  }

  shareLine(one: string, other: string): boolean {
    return this.linesOf(one).some((line) => this.linesOf(other).includes(line));
  }
}

/** Tools and values of which one takes another's place. */
export const ALTERNATIVES = new Sets(alternativeList);
/** Environments and platforms, for each of which another fact may hold. */
export const CIRCUMSTANCES = new Sets(circumstanceList);

const LISTED = new Map([...ALTERNATIVES.keys, ...CIRCUMSTANCES.keys]);
const FILLER = new Set(fillerList.trim().split(/\s+/).map(stemOf));
/** 改为 and 换成 lead to a value, as 为 does. */
const ENDS_IN_LEAD = /(?<![弃停])[为成用到至回由]$/;
const NUMERALS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
const UNIT_PATTERNS = UNITS.map((forms) => new RegExp(`^(?:${forms.join('|')})$`, 'i'));
const UNIT = UNITS.flat()
  .toSorted((a, b) => b.length - a.length)
  .join('|');
const LISTED_CHINESE = [...LISTED.keys()]
  .filter((name) => /\p{sc=Han}/u.test(name))
  .sort((a, b) => b.length - a.length)
  .join('|');
const HAN_NUMBER = '(?<![统唯同每第周期])[一二两三四五六七八九十]{1,3}(?=个?小时|个月|分钟|[秒天周年次])';
const NUMBER = String.raw`v?\d+(?:[.:,\-]\d+)*(?:\.x)?|${HAN_NUMBER}|(?:${NUMERALS.join('|')})(?![\w\-])`;
const LETTER = String.raw`[[\p{L}\p{N}\p{M}_]--\p{sc=Han}]`;
const TOKEN = new RegExp(
  [
    String.raw`(?<number>${NUMBER})(?:[ \-]?(?<unit>${UNIT}))?(?![\w\/]|[.\-]\w)`,
    String.raw`(?<word>[#@~\/.$\-]{0,2}${LETTER}(?:(?:${LETTER}|[.\/:@'’*\-]){0,200}${LETTER})?[\/#+]{0,2}|${LISTED_CHINESE})`,
    String.raw`(?<run>(?:(?!${LISTED_CHINESE}|${HAN_NUMBER})\p{sc=Han})+)`,
    '[:=]',
  ].join('|'),
  'giv',
);

export function claimsOf(text: string): Claim[] {
  const plain = text
    .normalize('NFKC')
    .replace(/\*\*|^[ \t]*(?:[-*>#]+|\d+\.) /gm, '')
    .replace(/[ \t]+/g, ' ');
  return plain
    .split(CLAUSE_END)
    .map((clause) => claimOf(clause.trim()))
    .filter(({ words }) => words.length > 0);
}

function claimOf(text: string): Claim {
  const rejected = REJECTIONS.flatMap((pattern) => {
    const span = pattern.exec(text)?.indices!.groups!.old;
    return span ? [span] : [];
  });
  // Markers give way to blanks of their length, so that the rejected spans stay in place.
  const blank = (marker: string): string => ' '.repeat(marker.length);
  const unchanged = text.replace(CHANGE, (marker) =>
    ENDS_IN_LEAD.test(marker) ? `${blank(marker.slice(1))}为` : blank(marker),
  );
  const negations = [...text.matchAll(NEGATION)].filter(
    ({ 0: word, index }) => !rejected.some(([start]) => index + word.length + 1 >= start && index < start),
  );
  let bare = unchanged.replace(/\b(?:instead|rather than|in place)\b/gi, blank);
  for (const { 0: word, index } of text.matchAll(NEGATION))
    bare = bare.slice(0, index) + blank(word) + bare.slice(index + word.length);
  return {
    text,
    words: wordsOf(bare, (at) => rejected.some(([start, end]) => at >= start && at < end)),
    isNegative: negations.length % 2 === 1,
    saysChange: unchanged !== text,
    isAddition: ADDITION.test(text),
    isOneOfMany: ONE_OF_MANY.test(text),
  };
}

function wordsOf(clause: string, isRejectedAt: (index: number) => boolean): Word[] {
  const words: Word[] = [];
  const isChinese = /\p{sc=Han}/u.test(clause);
  let role: Role | undefined;
  let isJoined = false;
  function add(index: number, key: string, kind: Word['kind']): void {
    words.push({ key, kind, role, isJoined, isRejected: isRejectedAt(index) });
    isJoined = true;
  }
  function read(index: number, typed: string, isName: boolean): void {
    const lower = typed.toLowerCase();
    const lead = ROLES.get(lower);
    // "On Windows" at the start, and "in Go" after "use tabs", limit the claim.
    const limits = lead === 'at' && (index === 0 || (role === 'use' && isJoined && !isChinese));
    if (lead) role = limits ? 'for' : lead;
    const stem = keyOf(lower);
    const listed = isName || !FILLER.has(stem) ? (LISTED.get(lower) ?? LISTED.get(lower.replace(/s$/, ''))) : undefined;
    const key = RELATIONS.get(lower) ?? listed;
    if (key) add(index, key, ALTERNATIVES.linesOf(key).length > 0 && (isName || role) ? 'name' : 'plain');
    else if (lead || (!isName && (STOP_WORDS.has(lower) || FILLER.has(stem) || !stem))) isJoined = false;
    // Force-push is force push.
    else if (!isName && lower.includes('-')) for (const part of lower.split('-')) read(index, part, false);
    else add(index, stem || lower, isName ? 'name' : 'plain');
  }
  for (const { 0: typed, index, groups } of clause.matchAll(TOKEN)) {
    const { number, unit, run } = groups!;
    if (number)
      add(
        index,
        `${valueOf(number)} ${unit ? UNITS[UNIT_PATTERNS.findIndex((each) => each.test(unit))]![0] : ''}`.trim(),
        'number',
      );
    else if (!run) read(index, typed, looksLikeName(typed, clause.slice(0, index), isChinese));
    else {
      let at = index;
      for (const word of chineseWordsOf(run)) {
        read(at, word, false);
        at += word.length;
      }
    }
  }
  return words;
}

/** As search cuts them, but a word such as 用 or 在 is never half of an unknown one, and 数据库 stays whole. */
function chineseWordsOf(run: string): string[] {
  const isEmpty = (character: string): boolean => FILLER.has(character) || STOP_WORDS.has(character);
  const words: string[] = [];
  for (const { text } of segment(run)) {
    const [characters, previous = ''] = [[...text], words.at(-1)];
    const isKnown =
      isCommon(text) || synonymsOf(text).length > 0 || isEmpty(text) || ROLES.has(text) || RELATIONS.has(text);
    if (text.length === 1 && previous.length === 2 && synonymsOf(previous[1] + text).length > 0)
      words.push(words.pop() + text);
    else if (isKnown ? !isEmpty(text) && !RELATIONS.has(text) && characters.every(isEmpty) : characters.some(isEmpty))
      words.push(...characters);
    else words.push(text);
  }
  return words;
}

function looksLikeName(typed: string, before: string, isInChinese: boolean): boolean {
  const isCapitalised = /^\p{Lu}/u.test(typed) && /[^\s:]\s*$/.test(before);
  if (STOP_WORDS.has(typed.toLowerCase())) return typed === 'A' && isCapitalised;
  const isShouted = /^[A-Z]+$/.test(typed) && FILLER.has(keyOf(typed.toLowerCase()));
  return (
    !isShouted &&
    (isInChinese || isCapitalised || before.endsWith('`') || /[\d_./:#@$]|^-|.[A-Z]/.test(typed) || isProduct(typed))
  );
}

/** A path or an address is compared whole. */
function keyOf(lower: string): string {
  return /^[\p{L}'’-]+$/u.test(lower) && !/\p{sc=Han}/u.test(lower) ? (termsOfWord(lower).whole ?? '') : lower;
}

function valueOf(number: string): string {
  const lower = number.toLowerCase();
  if (NUMERALS.includes(lower)) return String(NUMERALS.indexOf(lower));
  if (/\d/.test(lower)) return lower.replace(/^v|,/g, '');
  const digit = (numeral = ''): number => '零一二三四五六七八九'.indexOf(numeral.replace('两', '二'));
  const [tens, ones] = number.split('十');
  return String(ones === undefined ? digit(tens) : 10 * (digit(tens) || 1) + digit(ones));
}
