// A passage as its reader sees it, for the index, the entity rules and answers.
import type { StoredFormat } from '../../../protocol/memories.ts';
import { htmlToMarkdown } from './html.ts';
import { parseBlocks, plainInline } from './markdown.ts';

const SENTENCE_END = /(?<=[。！？]|(?<!\b(?:e\.g|i\.e|etc|vs|[A-Z])|^\d{1,3})[.!?][)"”]? )(?![a-z\s」”）])/;

export interface Block {
  /** A `link` says nothing but where to go, as a line of a table of contents does. */
  kind: 'heading' | 'prose' | 'item' | 'code' | 'link';
  text: string;
}

/** A note has no format: it is read as it was typed. */
export function blocksOf(passage: string, format?: StoredFormat | null): Block[] {
  if (format === 'markdown') return markdownBlocks(passage).filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  // Plain text is often wrapped by hand, so only a blank line or a list's mark ends a block.
  const parts = passage.split(
    format === 'code' ? /\n\s*\n/ : format === 'text' ? /\n\s*\n|\n(?= {0,8}(?:[-*•]|\d+[.)]) )/ : /\n/,
  );
  return parts
    .filter((part) => part.trim() !== '')
    .map((part) =>
      format === 'code'
        ? { kind: 'code', text: part.trimEnd() }
        : { kind: 'prose', text: part.replace(/\s+/g, ' ').trim() },
    );
}

export function readable(passage: string, format?: StoredFormat | null): string {
  if (format !== 'markdown') return passage;
  return blocksOf(passage, format)
    .filter(({ kind }) => kind !== 'link')
    .map(({ text }) => text)
    .join('\n');
}

export function sentencesOf(text: string): string[] {
  return text.split(SENTENCE_END).map((sentence) => sentence.trim());
}

function markdownBlocks(passage: string): Block[] {
  const blocks: Block[] = [];
  const tokens = parseBlocks(passage);
  let row: string[] | undefined;
  let header: string[] | undefined;
  for (const [index, { type, content }] of tokens.entries()) {
    if (type === 'fence' || type === 'code_block') blocks.push({ kind: 'code', text: content.trimEnd() });
    else if (type === 'html_block')
      blocks.push({ kind: 'prose', text: plainInline(htmlToMarkdown(content).text.replace(/^#+ /gm, '')) });
    else if (type === 'tr_open') row = [];
    else if (type === 'table_open') header = undefined;
    else if (type === 'tr_close') {
      // A row is quoted alone, so it names its columns.
      const cells = (row ?? []).flatMap((cell, column) =>
        cell ? [header?.[column], cell].filter(Boolean).join(': ') : [],
      );
      if (header) blocks.push({ kind: 'item', text: cells.join(' | ') });
      header ??= row;
      row = undefined;
    } else if (type === 'inline' && row) row.push(plainInline(content));
    else if (type === 'inline') {
      const isItem = tokens[index - 2]?.type === 'list_item_open';
      const number = isItem ? tokens[index - 2]!.info : '';
      const kind = tokens[index - 1]?.type === 'heading_open' ? 'heading' : isItem ? 'item' : 'prose';
      blocks.push({
        kind: isItem && /^\[[^\n]{1,200}\]\(#[^\s]*\)$/.test(content) ? 'link' : kind,
        text: `${number && `${number}. `}${plainInline(content)}`,
      });
    }
  }
  return blocks;
}
