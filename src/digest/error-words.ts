// Words that suggest a failure in any tool's output. They only raise a line's rank: the exit code decides the outcome.

const ENGLISH = [
  'errors?|err!|fail(?:s|ed|ure|ures|ing)?|fatal|panic(?:ked)?|exception|traceback|critical|severe|abort(?:ed|ing)?',
  'crash(?:ed)?|killed|segmentation fault|core dumped|out of memory|deadlock|data race|corrupt(?:ed)?|conflict',
  "denied|refused|rejected|forbidden|unauthori[sz]ed|timed out|cannot|can't|could not|couldn't|unable to",
  'not found|no such|not ok|undefined reference|caused by|assertion|mismatch',
].join('|');
const OTHER_LANGUAGES =
  '错误|錯誤|出错|报错|失败|失敗|异常|異常|超时|拒绝|无法|崩溃|找不到|不存在|エラー|오류|실패|ошибк|fehler|erreur|échec';

const ERROR_WORD = new RegExp(
  [
    // Not as part of a path, an option or a name, and not in "0 errors" or "error=null".
    `\\b(?=${ENGLISH})(?<![/.-]|\\b(?:0|no) )(?:${ENGLISH})(?![\\w/-]|\\.\\w|"? ?[=:] ?(?:0\\b|null|nil|none|false|""|\\[\\]))`,
    '\\B(?:error|exception)(?=:|$)',
    `(?:${OTHER_LANGUAGES})(?![:：=]? ?0\\b)`,
    '[✗✘✖✕❌]|^\\s*×',
  ].join('|'),
  'i',
);

/** The index of the first error word, or -1. */
export function indexOfErrorWord(text: string): number {
  return text.search(ERROR_WORD);
}

export function looksLikeError(text: string): boolean {
  return ERROR_WORD.test(text);
}

export function isWarning(text: string): boolean {
  return /warn|警告/i.test(text);
}

/** Such as ERR_OSSL_EVP_UNSUPPORTED, ECONNREFUSED, SQLITE_BUSY, TS2307, E0502 and ORA-01555. */
const ERROR_CODE =
  /\b(?:(?:[A-Z\d]{2,20}_){0,3}ERR(?:OR)?_[A-Z\d_]{3,60}|(?:SQLITE|MODULE|CERT|DEPTH|UNABLE)_[A-Z_]{4,40}|E(?:ADDR|CONN|NOT|NO|AI_|BAD|HOST|NET)[A-Z]{3,12}|E(?:ACCES|PERM|EXIST|PIPE|BUSY|MFILE|ROFS|XDEV|ISDIR|TIMEDOUT|RESOLVE|INTEGRITY|USAGE)|(?:TS|CS|MSB|NU|NETSDK|LNK|NG|ORA-|[CEP])\d{4,5})\b/g;

export function errorCodesIn(text: string): string[] {
  return text.match(ERROR_CODE) ?? [];
}
