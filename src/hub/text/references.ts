// The paths and symbols that a note relies on. A name counts as gone only if the repository once had it, so the rules
// lean to reach.
import { escapeRegExp } from 'es-toolkit';
import { pathsIn } from './paths.ts';

const MAX_TEXT_CHARS = 50_000;
const MAX_NAMES = 200;
const MAX_MENTIONS = 10;

/** What `pathsIn` would cut up: a quoted name with spaces, and a Chinese one with no quotes. */
const SPACED_PATH = /[`"'「“]([^\s`"'「」“”][^\n`"'「」“”]{0,200}(?:\.[a-z][a-z\d]{0,9}|\/))(?=[`"'」”])/g;
const CHINESE_PATH = /(?:[\w.-]{1,80}\/){0,20}[\w-]{0,80}\p{sc=Han}[\p{sc=Han}\w/-]{0,120}\.[a-z][a-z\d]{0,9}/gu;

const CODE_SPAN = /`[^`\n]{1,300}`/g;
/** Not a part of a path, a file's name or a flag. */
const IDENTIFIER = /(?<![\w$/\\-])[A-Za-z_$][\w$]{2,100}(?![\w$/\\-]|\.(?:[a-z]{1,3}|java|json|swift)\b(?!\())/g;
const SHAPED_LIKE_CODE = /[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[^_]_|^_/;
const KIND = '(?:class|function|method|struct|interface|enum|trait|type|constant|component|hook|helper)';
const KIND_BEFORE = new RegExp(`(?:\\b${KIND} |(?:函数|方法|类|常量|组件) ?)$`, 'i');
const KIND_AFTER = new RegExp(`^(?:\\(| ${KIND}\\b| ?(?:函数|方法|类|常量|组件))`);

const REMOVED = 'deleted|removed|dropped|renamed|moved|replaced|retired';
const REMOVED_ZH = '删除|刪除|删掉|删|移除|去掉|改名|重命名|移到|移动|迁移';
const QUOTES = '[`"\'*「」“”() ]*';
const SAID_BEFORE = new RegExp(
  `(?:\\b(?:${REMOVED}|replaces|formerly|previously|no more|no longer ha(?:s|ve))\\b:?` +
    `(?: (?:the|old|legacy|unused|file|folder|and|${KIND}|(?=\\S*[./_,])\\S+))*` +
    `|(?:${REMOVED_ZH})了|已经?(?:${REMOVED_ZH})|原来的)${QUOTES}$`,
  'i',
);
const SAID_AFTER = new RegExp(
  `^${QUOTES}(?:(?:file|folder|${KIND}) )?(?:(?:was|were|got|ha(?:s|ve) been|is now) (?:${REMOVED})|is gone|no longer exists` +
    `|(?:文件|函数)?(?:(?:已经?被?|被)(?:${REMOVED_ZH})|(?:${REMOVED_ZH})[了为成]|不再存在))`,
  'i',
);
const CONTEXT_CHARS = 80;

/** It leaves out what the text itself says is gone, as in "we deleted legacy.ts". */
export function referencesIn(whole: string): { paths: string[]; symbols: string[] } {
  const text = whole.slice(0, MAX_TEXT_CHARS);
  const reliedOn = (names: string[]): string[] =>
    [...new Set(names)].slice(0, MAX_NAMES).filter((name) => !isSaidToBeGone(name, text));
  const spaced = [...text.matchAll(SPACED_PATH)].map((match) => match[1]!).filter((path) => path.includes(' '));
  const chinese = /\p{sc=Han}/u.test(text) ? (text.match(CHINESE_PATH) ?? []) : [];
  // The words before it may run into it, as in 详见docs/部署.md.
  const trimmed = chinese.map((path) => path.replace(/^[^/]*\p{sc=Han}(?=[\w-]+\/)/u, ''));
  const paths = [...pathsIn(text), ...spaced, ...chinese, ...trimmed].filter((path) => !path.includes('*'));
  return { paths: reliedOn(paths), symbols: reliedOn(symbolsIn(text)) };
}

function symbolsIn(text: string): string[] {
  const quoted = (text.match(CODE_SPAN) ?? []).flatMap((span) => span.match(IDENTIFIER) ?? []);
  const plain = [...text.matchAll(IDENTIFIER)].filter(({ 0: word, index }) => {
    if (/^(?:the|this|that|each|every|any|our|one)$/i.test(word)) return false;
    const [before, after] = around(text, index, word);
    return SHAPED_LIKE_CODE.test(word) || KIND_AFTER.test(after) || (/^[A-Z]/.test(word) && KIND_BEFORE.test(before));
  });
  return [...quoted, ...plain.map(([word]) => word)];
}

function isSaidToBeGone(name: string, text: string): boolean {
  return [...text.matchAll(new RegExp(escapeRegExp(name), 'g'))].slice(0, MAX_MENTIONS).some(({ index }) => {
    const [before, after] = around(text, index, name);
    return SAID_BEFORE.test(before) || SAID_AFTER.test(after);
  });
}

function around(text: string, index: number, name: string): [before: string, after: string] {
  const end = index + name.length;
  return [text.slice(Math.max(0, index - CONTEXT_CHARS), index), text.slice(end, end + CONTEXT_CHARS)];
}
