// A memory as a Markdown file. It holds no time, id or author, so a diff shows only what someone meant to change.
import { type Document, isMap, parseDocument } from 'yaml';
import { fitCues } from '../../protocol/cues.ts';
import { MemhubError, messageOf } from '../../protocol/errors.ts';
import { GitNote, staysInside } from '../../protocol/git-kb.ts';
import { withoutInjectedText } from '../../protocol/injected.ts';
import { withoutPrivateBlocks } from '../../protocol/private-text.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { oneLine, splitList, withPlainLineEnds } from '../../protocol/text.ts';
import { titleFrom } from '../../protocol/titles.ts';
import { GIT_SCHEME } from '../../protocol/uris.ts';
import { validate } from '../../protocol/validate.ts';
import { textUnlessBinary } from '../../system/encodings.ts';
import { MEMORY_FOLDER } from './folder.ts';

const FIELDS = ['title', 'uri', 'tags', 'cues', 'files'] as const;
const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m;
/** Without such a line, the dashes are a rule above ordinary text. */
const FIELD_LINE = /^["']?[\p{L}_][\p{L}\p{N}_-]*["']? ?[:：]/mu;
const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/m;

/** What a file says itself. */
export type Fields = Pick<GitNote, 'text' | 'tags' | 'cues' | 'files'> & Partial<Pick<GitNote, 'title' | 'uri'>>;

export interface Parsed {
  /** As it was decoded. */
  source: string;
  fields: Fields;
  note: GitNote;
}

/** Throws the cause for which the file is skipped. */
export function parseMemoryFile(path: string, bytes: Uint8Array): Parsed {
  const source = textUnlessBinary(bytes, 'it')?.replace(/^\uFEFF+/, '');
  if (source === undefined) throw invalid('it is binary, not text');
  const plain = withPlainLineEnds(source);
  const conflict = CONFLICT_MARKER.exec(plain);
  if (conflict) throw invalid(`line ${plain.slice(0, conflict.index).split('\n').length} is a merge conflict marker`);
  const { matter, body } = split(plain);
  const given = new Map(
    Object.entries(matter ? fieldsIn(matter) : {}).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const listOf = (name: string): string[] => valuesOf(name, given.get(name));
  const commaListOf = (name: string): string[] =>
    Array.isArray(given.get(name)) ? listOf(name) : listOf(name).flatMap(splitList);
  const fields = {
    text: body.trim(),
    title: listOf('title').join(', ') || undefined,
    uri: listOf('uri').join(', ') || undefined,
    tags: commaListOf('tags'),
    cues: listOf('cues'),
    files: listOf('files').some((file) => file.includes('{')) ? listOf('files') : commaListOf('files'),
  };
  return { source, fields, note: noteOf(path, fields) };
}

/** Any other field of an earlier text stays, with its comments and line ends. */
export function formatMemoryFile(fields: Fields, earlier?: Parsed): string {
  const matter = (earlier && split(withPlainLineEnds(earlier.source)).matter) ?? parseYaml('');
  const keys = Object.keys(matter.toJS() ?? {});
  for (const name of FIELDS) {
    const [key, value] = [keys.find((each) => each.toLowerCase() === name), fields[name]];
    if (JSON.stringify(value) === JSON.stringify(earlier?.fields[name])) continue;
    if (value?.length) matter.set(key ?? name, value);
    else if (key) matter.delete(key);
  }
  const hasFields = isMap(matter.contents) && matter.contents.items.length > 0;
  const head = hasFields ? matter.toString({ lineWidth: 0, flowCollectionPadding: false }) : '';
  const body = `${withPlainLineEnds(fields.text).trim()}\n`;
  const text = head || OPENING.test(body) ? `---\n${head}---\n\n${body}` : body;
  return earlier?.source.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

/** For a file that names none. */
export function uriOfPath(path: string): string {
  const name = path.slice(MEMORY_FOLDER.length + 1).replace(/\.\w+$/, '');
  return GIT_SCHEME + name.normalize().replace(/[\s<>|\p{C}]+/gu, '-');
}

function noteOf(path: string, fields: Fields): GitNote {
  const clean = (label: string): string =>
    maskSecrets(oneLine(withoutPrivateBlocks(label).replace(/\p{Cc}/gu, ' ')).toWellFormed());
  const text = maskSecrets(withoutInjectedText(withoutPrivateBlocks(fields.text)).trim().toWellFormed());
  if (text === '') throw invalid('it has no text');
  return validate(GitNote, {
    path: clean(path.normalize()),
    uri: clean(fields.uri ?? uriOfPath(path)).replace(/^[^:]+/, (scheme) => scheme.toLowerCase()),
    title: clean(fields.title ?? '') || titleFrom(text),
    text,
    tags: fields.tags.map(clean).filter(Boolean),
    cues: fitCues(fields.cues).cues,
    files: fields.files.map(clean).filter((file) => file && staysInside(file)),
  });
}

function split(text: string): { matter?: Document; body: string } {
  const [opening] = OPENING.exec(text) ?? [];
  if (!opening) return { body: text };
  const rest = text.slice(opening.length);
  const closing = CLOSING.exec(rest);
  const block = closing ? rest.slice(0, closing.index) : rest.split('\n', 1)[0]!;
  if (!FIELD_LINE.test(block)) return { body: closing && block.trim() === '' ? rest.slice(closing.index + 3) : text };
  if (!closing) throw invalid('its front matter has no closing ---');
  const matter = parseYaml(block);
  const [error] = matter.errors;
  if (error) {
    const line = opening.split('\n').length - 1 + (error.linePos?.[0].line ?? 1);
    throw invalid(`its front matter is broken in line ${line} (${error.message.replace(/ at line \d.*/s, '')})`);
  }
  if (!isMap(matter.contents)) throw invalid('its front matter is no list of "name: value" lines');
  return { matter, body: rest.slice(closing.index + 3) };
}

function fieldsIn(matter: Document): object {
  try {
    return matter.toJS();
  } catch (error) {
    throw invalid(`its front matter is broken (${messageOf(error)}); put a value that starts with * in quotes`);
  }
}

/** As text throughout, so that the title 1.10 and the tag 007 stay what they are. */
function parseYaml(block: string): Document {
  return parseDocument(block, { schema: 'failsafe', logLevel: 'error' });
}

function valuesOf(name: string, field: unknown): string[] {
  const values = [field ?? []].flat();
  if (values.some((value) => value && typeof value !== 'string'))
    throw invalid(`"${name}" in its front matter must be text; put a value with a colon in quotes`);
  return (values as (string | null)[]).flatMap((value) => value?.trim() || []);
}

function invalid(cause: string): MemhubError {
  return new MemhubError('invalid_file', cause);
}
