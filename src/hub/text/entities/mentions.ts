// Finds the entities of one sentence. The rules go from the surest to the loosest, and no two claim the same words.
import { constants } from 'node:os';
import type { EntityType } from '../../../protocol/knowledge.ts';
import { isEveryday, isProduct, isVague, priorRarity } from '../commonness.ts';
import { isTechnical } from '../synonyms.ts';
import { stemOf, STOP_WORDS } from '../tokens.ts';
import { chineseTermsIn } from './chinese-terms.ts';

export const MAX_NAME_CHARS = 80;

export interface Mention {
  name: string;
  type: EntityType;
  /** Offsets in the sentence. */
  start: number;
  end: number;
}

interface Rule {
  /** None for text that only must not be taken for something else. */
  type?: EntityType;
  /** Its first group, if it has one, is the name. */
  pattern: RegExp;
  accept?(name: string, before: string): boolean;
  inCode?: boolean;
}

const EXTENSIONS =
  'tsx?|[cm]?jsx?|jsonc?|ya?ml|toml|md|txt|py|rb|go|rs|java|kt|swift|cpp|cs|php|sh|sql|html|s?css|vue|lock|env|ini|conf|cfg|xml|csv|log|proto|tf';
const THINGS =
  'service|server|gateway|queue|worker|pipeline|database|cluster|table|bucket|module|endpoint|scheduler|engine|cache|proxy|webhook|job|team';
const COMMON_RARITY = 0.7;
const CALENDAR =
  /^(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|may|june|july|august|september|october|november|december)$/i;
const NOT_A_NAME =
  /^(?:true|false|null|undefined|none|nil|string|number|boolean|object|void|todo|fixme|redacted|error|warning|note|important|breaking)$/i;

// prettier-ignore
const RULES: Rule[] = [
  { pattern: /\b[a-z]{2,10}:\/\/[^\s)>\]，。]+|[\w.+-]{1,64}@[\w-]{1,64}\.[a-z]{2,10}\b/g, inCode: true },
  { type: 'link', pattern: /\[\[([^\s[\]|#][^[\]|#\n]{0,79})(?:[|#][^[\]\n]{0,100})?\]\]/g },
  { type: 'error', pattern: /\bE[A-Z]{2,20}\b/g, accept: (name) => name in constants.errno || /^E(?:NOTFOUND|RESOLVE|LIFECYCLE)$/.test(name), inCode: true },
  { type: 'error', pattern: /\b(?:ERR?_[A-Z\d_]{2,60}|EAI_[A-Z]+|SIG(?:KILL|SEGV|TERM|ABRT|PIPE)|(?:TS|CS|E|ORA-|SQLSTATE )\d{4,5}|CVE-\d{4}-\d+|HTTP [45]\d\d|(?:[A-Z][A-Za-z]{1,50})(?:Error|Exception))\b/g, inCode: true },
  { type: 'package', pattern: /(?:\b(?:from|import) |\brequire\()['"](?:node:)?((?:@[\w-]+\/)?[a-z][\w.-]*)[^'"\n]{0,80}['"]/g, inCode: true },
  { type: 'package', pattern: /\b(?:(?:npm|pnpm|yarn|bun|cargo|uv|poetry) (?:add|install|i)|(?:pip3?|gem|brew|apt(?:-get)?) install|go get)(?: --?[\w-]{1,30}){0,4} ((?:@[\w-]+\/)?[a-z][\w./-]*\w)/g, accept: (name) => !isPlainWord(name, 0.5), inCode: true },
  { type: 'package', pattern: /(?<![\w/@.-])(@[a-z][\w-]*\/[a-z][\w-]*|[a-z][\w-]+(?=@[~^]?\d))/g },
  { type: 'path', pattern: new RegExp(String.raw`(?<![\w/.@~-])(?:(?:~|\.{0,2})/[\w.@-]+(?:/[\w.@-]+)+|(?:[\w.@-]+/)*[\w.-]*\.(?:${EXTENSIONS})|(?:src|lib|tests?|docs|apps?|packages|scripts|config)(?:/[\w.@-]+)+|(?:Docker|Make|Gem)file)(?<![.-])(?![\w/-]|\.\w)`, 'g'), accept: (name) => !/^(?:[A-Z][a-z]+|node|vue|next)\.js$|^\.(?!env)\w+$|\w\.env$/.test(name) },
  { type: 'identifier', pattern: /`((?:--)?[A-Za-z_$][\w$.:-]*)(?:\([^`()]{0,80}\))?`/g, accept: (name) => !isPlainWord(name, COMMON_RARITY) },
  { type: 'identifier', pattern: /(?<![\w$.-])(?:[a-z]{2,}(?:[A-Z][a-z\d]+)+|_*[A-Za-z][A-Za-z\d]*(?:_+[A-Za-z\d]+)+_*)(?![\w-])/g },
  { pattern: /`[^`\n]{1,400}`/g },
  { type: 'term', pattern: new RegExp(String.raw`(?<![\w-])[A-Za-z][a-z-]{2,30}[ -](?:${THINGS})(?=s?\b(?!-))`, 'g'), accept: (name, before) => namesAThing(name.split(/[ -](?=\w+$)/)[0]!, /\b(?:the|our) $/i.test(before)) },
  { type: 'term', pattern: /[「『《“]([\p{sc=Han}\w]{2,12})[」』》”]/gu, accept: (name) => /\p{sc=Han}/u.test(name) },
];
const CAPITALISED =
  /(?<![\w.#@/-])(?:[A-Z][A-Za-z\d]*|[a-z]{1,3}[A-Z]{2}[A-Za-z]*)(?:\.js|\+\+|#)?(?![\w\u00c0-\u024f-])/g;

/** The same for every way to write a name. */
export function keyOf(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^\[\[|\]\]$|`|\(\)$|^\.\//g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** In code, and in a heading whose every word has a capital, only the surest rules apply. */
export function mentionsIn(sentence: string, kind: 'prose' | 'heading' | 'code' = 'prose'): Mention[] {
  const claimed = new Uint8Array(sentence.length);
  const mentions: Mention[] = [];
  const claim = ({ name, type, start, end }: Omit<Mention, 'type'> & Pick<Rule, 'type'>): void => {
    if (
      claimed.subarray(start, end).includes(1) ||
      (type && (name.length < 2 || name.length > MAX_NAME_CHARS || NOT_A_NAME.test(name)))
    )
      return;
    claimed.fill(1, start, end);
    if (type) mentions.push({ name: name.trim(), type, start, end });
  };
  for (const { type, pattern, accept, inCode } of RULES) {
    if (kind === 'code' && !inCode) continue;
    for (const { 0: whole, 1: name = whole, index } of sentence.matchAll(pattern)) {
      if (accept?.(name, sentence.slice(Math.max(0, index - 5), index)) ?? true)
        claim({ name, type, start: index, end: index + whole.length });
    }
  }
  if (kind !== 'code') [...namesIn(sentence, claimed, kind === 'heading'), ...chineseTermsIn(sentence)].forEach(claim);
  return mentions.sort((a, b) => a.start - b.start);
}

/** Runs of capitalised words, such as "GitHub Actions". */
function namesIn(sentence: string, claimed: Uint8Array, isHeading: boolean): Mention[] {
  const names: Mention[] = [];
  for (const { 0: word, index: start } of sentence.matchAll(CAPITALISED)) {
    const end = start + word.length;
    if (claimed[start] || STOP_WORDS.has(word.toLowerCase()) || CALENDAR.test(word)) continue;
    const last = names.at(-1);
    const isShouted = /^[A-Z]+$/.test(word) && (word.length > 6 || isPlainWord(word, word.length > 4 ? 1 : 0.5));
    const isOrdinary = /^[A-Z][a-z]*$/.test(word);
    // Any word has a capital at the start of a sentence, a list item or a table's cell.
    const isAtStart = isHeading || !/[\p{L}\p{N},，(]\s?$/u.test(sentence.slice(Math.max(0, start - 2), start));
    if (
      isShouted ||
      (isOrdinary && !isProduct(word) && isEveryday(stemOf(word.toLowerCase()))) ||
      (isOrdinary && isHeading && !isProperAtStart(word))
    )
      continue;
    if (last?.end === start - 1 && sentence[last.end] === ' ' && last.name.split(' ').length < 3)
      Object.assign(last, { name: `${last.name} ${word}`, end });
    else if (
      !isOrdinary ||
      (isAtStart
        ? isProperAtStart(word) ||
          (!isPlainWord(word, 1) && /^ [A-Z][a-z]/.test(sentence.slice(end, end + 3)) && !/(?:ing|ed)$/.test(word))
        : !isPlainWord(word, 0.5))
    )
      names.push({ name: word, type: 'name', start, end });
  }
  return names;
}

function isProperAtStart(word: string): boolean {
  const lower = word.toLowerCase();
  return isProduct(word) || (!isPlainWord(word, 1) && !/(?:ly|ing|ed|s|tion|ment|al|ble|ive|ise|ize)$/.test(lower));
}

/** Whether it is a word of ordinary prose, and no rarer than this. */
function isPlainWord(word: string, rarity: number): boolean {
  const lower = word.toLowerCase();
  if (!/^[a-z]+$/.test(lower) || /^[a-z]+[A-Z]/.test(word) || isProduct(word)) return false;
  const stem = stemOf(lower);
  return STOP_WORDS.has(lower) || isEveryday(stem) || isVague(stem) || priorRarity(stem) < rarity;
}

/** "checkout service" names a thing; "a separate service" and "restarting service" do not. */
function namesAThing(word: string, isAfterArticle: boolean): boolean {
  const stem = stemOf(word.toLowerCase());
  if (STOP_WORDS.has(word.toLowerCase()) || isEveryday(stem) || isVague(stem)) return false;
  return !/(?:ly|ed|s|ble|ive|al|ful|ic)$/.test(word) && (!word.endsWith('ing') || isTechnical(stem) || isAfterArticle);
}
