// The paths in a text: of files and folders, and patterns for them. What merely looks like one matches no file, so the
// rules lean to reach.

const MAX_PATH_CHARS = 300;

const URL = /\b[a-z][a-z\d+]{1,15}:\/\/[^\s`'"<>)\]，。；）]*/gi;
/** Outside quotes only ASCII counts, since Chinese has no space to end a name at. */
const CANDIDATE =
  /([`"'「“])([^\s`"'「」“”]{1,300})[`"'」”]|(?:[A-Z]:(?=[\\/]))?(?:[\w@.*/\\~+$-]|\[[\w.]{1,40}\]|(?<=\/)\(\w{1,40}\))+/g;
const EXTENSION = /[^.]\.[a-z][a-z\d]{0,9}$/;
const KNOWN_NAME = /^(?:[A-Z][a-z]+file|CODEOWNERS|\.[a-z][\w-]+)$/;
const NOT_A_PATH = /^(?:e\.g|i\.e|a\.m|p\.m|[\d./*-]*|\*+\/\*+)$|[^\p{L}\p{N}_@.*/~+$:[\]()-]|\(\)/iu;

/** With forward slashes and no leading `./`. A folder keeps the slash that it was written with. */
export function pathsIn(text: string): string[] {
  const paths = new Set<string>();
  for (const { 0: run, 2: quoted, index, input } of text.replace(URL, ' ').matchAll(CANDIDATE)) {
    // A call, as in `res.json()`.
    if (!quoted && input[index + run.length] === '(') continue;
    const path = quoted ? cleaned(quoted) : cleaned(withoutEmphasis(run));
    if (isPath(path)) paths.add(path);
    else if (quoted) for (const inner of pathsIn(quoted)) paths.add(inner);
  }
  return [...paths];
}

function withoutEmphasis(run: string): string {
  return run.length > MAX_PATH_CHARS ? '' : run.replace(/^\*\*(?![/.])|(?<!\/)\*\*\.*$/g, '');
}

function cleaned(path: string): string {
  return path
    .replaceAll('\\', '/')
    .replace(/^(?:\.\/|@\/?(?=.*\.))+|(?::\d+(?:[-:]\d+)?|\.{1,3})$/g, '')
    .replace(/\/\*{1,2}(?:\/\*)?$/, '/');
}

function isPath(path: string): boolean {
  if (NOT_A_PATH.test(path) || path.indexOf(':', 2) > 0) return false;
  return path.includes('/') ? /[\p{L}\d]/u.test(baseOf(path)) : EXTENSION.test(path) || KNOWN_NAME.test(path);
}

export function segmentsOf(path: string): string[] {
  return path.split('/').filter((segment) => segment !== '' && segment !== '.');
}

export function baseOf(path: string): string {
  return segmentsOf(path).at(-1) ?? '';
}

/** Whether it surely names one file, rather than a folder, a pattern or two words with a slash. */
export function isFileName(path: string): boolean {
  const base = baseOf(path);
  return !path.endsWith('/') && !path.includes('*') && (EXTENSION.test(base) || KNOWN_NAME.test(base));
}
