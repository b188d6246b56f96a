// From a document as it was sent to the memory that is stored.
import { withoutImageData } from '../../../protocol/data-uris.ts';
import { MemhubError } from '../../../protocol/errors.ts';
import type { DocumentFormat, TransferRow } from '../../../protocol/memories.ts';
import { splitList, withPlainLineEnds } from '../../../protocol/text.ts';
import { splitFrontMatter, valuesOf } from './front-matter.ts';
import { htmlToMarkdown } from './html.ts';
import { parseBlocks, plainInline } from './markdown.ts';

const MAX_TAGS = 50;
const OPENING_CHARS = 20_000;

interface Reading {
  text: string;
  title?: string;
  tags?: string[];
  /** A remark for the reply, such as why the front matter was not read. */
  note?: string;
}

export function readDocument({ format, ...given }: TransferRow & { format: DocumentFormat }): {
  draft: TransferRow;
  note?: string;
} {
  const source = withPlainLineEnds(given.text.replace(/^\uFEFF/, ''))
    .replace(/^\n+/, '')
    .trimEnd();
  const read: Reading =
    format === 'markdown' ? readMarkdown(source) : format === 'html' ? htmlToMarkdown(source) : { text: source };
  const text = read.text || read.title;
  if (!text) throw new MemhubError('invalid_input', 'It has no text to read.');
  const isMarkdown = format === 'markdown' || format === 'html';
  const fileName = given.source_sha256 && given.uri?.split('/').at(-1)?.replaceAll('%20', ' ');
  const title = given.title || read.title || (isMarkdown && firstHeading(text)) || fileName;
  const tags = [...(given.tags ?? []), ...(read.tags ?? [])].slice(0, MAX_TAGS).map((tag) => tag.slice(0, 200));
  return {
    draft: { ...given, text, title: title?.slice(0, 1000), tags, document_format: isMarkdown ? 'markdown' : format },
    note: read.note,
  };
}

function readMarkdown(source: string): Reading {
  const { fields, body, problem } = splitFrontMatter(withoutImageData(source));
  const { title, tags, tag, keywords, ...others } = fields;
  // An author, a date or a summary may be what someone searches for.
  const facts = valuesOf(others).map((fact) => `- ${fact}`);
  return {
    text: [facts.join('\n'), body].filter(Boolean).join('\n\n'),
    title: valuesOf(title).join(', ') || firstHeading(body),
    tags: valuesOf([tags, tag, keywords])
      .flatMap(splitList)
      .flatMap((word) => (word.startsWith('#') ? word.split(/\s*#/).filter(Boolean) : word)),
    note: problem,
  };
}

/** Only one of the first rank names the whole document, unless the document begins with another. */
function firstHeading(text: string): string | undefined {
  const tokens = parseBlocks(text.slice(0, OPENING_CHARS));
  const at = tokens.findIndex(({ type }) => type === 'heading_open');
  if (at < 0 || (at > 0 && tokens[at]!.tag !== 'h1')) return undefined;
  return plainInline(tokens[at + 1]!.content).replaceAll('`', '');
}
