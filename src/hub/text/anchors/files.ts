// Which files a note is about, and whether a file that the agent touches is one of them.
import { isAbsolute } from 'pathe';
import { matchesGlob } from '../../../protocol/glob.ts';
import { baseOf, isFileName, pathsIn, segmentsOf } from '../paths.ts';
import { type Anchor, isDirective, isGuard, sentencesOf } from './anchor.ts';

/** A note that names more paths than this is a map, and about none of them in particular. */
const FEW_PATHS = 2;
/** In a note this short, what any sentence demands is about its paths. */
const SHORT_CHARS = 300;
const MAX_PATHS = 40;
const MIN_WEIGHT = 20;
const WEIGHTS = { chosen: 100, directive: 90, described: 60, folderGuard: 70, folderAdvice: 45 };

/** Many folders have one, so the bare name means only the one at the top of the project or the package. */
const COMMON_NAME =
  /^(?:(?:index|main|mod|lib|app|page|layout|route|types?|utils?|config|constants|test|__init__|readme|package|tsconfig|cargo|pyproject|skill|claude|agents)\.\w+|go\.mod|(?:make|docker)file)$/;
/** Nearly every file is in one of these. */
const BROAD_FOLDER =
  /^(?:\.|~|src|lib|app|apps|packages|pkg|internal|cmd|source|main|java|home|users|tmp|usr|etc|var|api)$/;
/** It names a file to read on, which whoever reads it has found. */
const POINTER = /\b(?:see|documented in|refer to|details? in)\b|[参详]见/i;
const EXAMPLE = /(?:\be\.g\.,?|\bsuch as|\blike|例如|比如)[ `]{0,3}\S*$/i;
const LEAD_CHARS = 80;

/** `chosen` are the paths that the note was tied to by hand. */
export function fileAnchorsOf(text: string, chosen: string[]): Anchor[] {
  const weights = new Map<string, number>();
  const named = sentencesOf(text).flatMap((sentence) => pathsIn(sentence).map((path) => ({ path, sentence })));
  const count = new Set(named.filter(({ path }) => isFileName(path) || path.endsWith('/')).map(({ path }) => path))
    .size;
  for (const { path, sentence } of named.slice(0, MAX_PATHS)) {
    const weight =
      weightOf(path, sentence, count <= FEW_PATHS && text.length <= SHORT_CHARS ? text : sentence) *
      Math.min(1, (FEW_PATHS + 1) / (count + 1));
    weights.set(path, Math.max(weights.get(path) ?? 0, Math.round(weight)));
  }
  for (const path of chosen) weights.set(path, WEIGHTS.chosen);
  return [...weights]
    .filter(([, weight]) => weight >= MIN_WEIGHT)
    .map(([name, weight]) => ({ kind: 'file', name, key: keyOf(name), weight }));
}

function weightOf(path: string, sentence: string, context: string): number {
  const lead = sentence.slice(0, Math.max(0, sentence.indexOf(baseOf(path)))).slice(-LEAD_CHARS);
  if (EXAMPLE.test(lead) || (/\.mdx?$/i.test(path) && POINTER.test(lead))) return 0;
  if (isFileName(path)) return isDirective(context) ? WEIGHTS.directive : WEIGHTS.described;
  const isKindOfFile = /^(?:\*\*\/)?\*[^/]*\..*\.|^(?:\*\*\/)?\*[_-]/.test(path);
  const folders = segmentsOf(path.toLowerCase()).filter((segment) => !segment.includes('*'));
  if (!isKindOfFile && folders.every((folder) => BROAD_FOLDER.test(folder))) return 0;
  return isGuard(context)
    ? WEIGHTS.folderGuard
    : isDirective(context) && /\/$|\*/.test(path)
      ? WEIGHTS.folderAdvice
      : 0;
}

/** The last part that has no wildcard, else the extension. Any path that matches has it among its `keysOfFile`. */
export function keyOf(name: string): string {
  const segments = segmentsOf(name.toLowerCase());
  return (
    segments.findLast((segment) => !segment.includes('*')) ?? `*${/\.[^.*]+$/.exec(name.toLowerCase())?.[0] ?? ''}`
  );
}

export function keysOfFile(path: string): string[] {
  const lower = path.toLowerCase();
  return [...segmentsOf(lower), '*', `*${/\.[^./]+$/.exec(lower)?.[0] ?? ''}`];
}

export interface TouchedFile {
  /** From the project's top, or absolute if it lies outside. */
  path: string;
  absolute?: string;
}

/** From 0 to 1. `home` is the package in which the note was saved, since its paths may start there. */
export function fitOfFile({ name, weight }: Anchor, { path, absolute = path }: TouchedFile, home: string): number {
  const isRooted = name.startsWith('~') || isAbsolute(name);
  const wanted = segmentsOf(name.toLowerCase().replace(/^~\//, ''));
  const segments = segmentsOf((isRooted ? absolute : path).toLowerCase());
  const isWhole = isFileName(name) || (wanted.at(-1) ?? '').includes('*');
  const start = segments.findIndex((_, at) => startsWith(segments.slice(at), wanted, isWhole));
  if (start < 0) return 0;
  const above = segments.slice(0, start).join('/');
  if (above === '' || above === home.toLowerCase() || name.startsWith('~')) return 1;
  // An address on a site, such as /posts/new, names no folder.
  if (isRooted) return 0;
  if (isAbsolute(path) || /(?:^|\/)node_modules(?:\/|$)/.test(above)) return 0;
  // A path that was chosen is exact, and one from a package is not about another package's file.
  if (weight === WEIGHTS.chosen && !name.includes('*')) return 0;
  if (home && !`${above}/`.startsWith(`${home.toLowerCase()}/`)) return 0;
  return wanted.length === 1 && COMMON_NAME.test(baseOf(name).toLowerCase()) ? 0 : 0.9;
}

/** `**` stands for any number of folders. */
function startsWith(segments: string[], wanted: string[], isWhole: boolean): boolean {
  const gap = wanted.indexOf('**');
  const matchesAt = (parts: string[], at: number): boolean =>
    at >= 0 &&
    at + parts.length <= segments.length &&
    parts.every((part, index) => matchesGlob(part, segments[at + index]!));
  if (gap < 0) return matchesAt(wanted, 0) && (!isWhole || segments.length === wanted.length);
  const end = wanted.slice(wanted.lastIndexOf('**') + 1);
  const ends = isWhole ? [segments.length - end.length] : segments.map((_, at) => at);
  return matchesAt(wanted.slice(0, gap), 0) && ends.some((at) => at >= gap && matchesAt(end, at));
}
