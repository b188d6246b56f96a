// A memory's title and name, which the hub and a repository's files make alike.
import { withoutImageData } from './data-uris.ts';
import { oneLine } from './text.ts';

const TITLE_CHARS = 72;
const SLUG_CHARS = 48;

/** The title of a memory that was given none: its first sentence, shortened. */
export function titleFrom(text: string): string {
  const opening = withoutImageData(text)
    .trimStart()
    .slice(0, 2000)
    .replace(/^---\r?\n.*?\n---\r?\n(?:\s*---\r?\n(?=\w+:).*?\n---\r?\n)*/s, '')
    .replace(/!\[[^\]\n]{0,200}\]\(data:[^)]{0,200}\)(?=\s*\S)/g, '');
  // Front matter, embedded images, code fences and rules say nothing.
  const firstLine =
    opening.split('\n').find((line) => /[\p{L}\p{N}]/u.test(line) && !/^(```|~~~)/.test(line)) ?? opening;
  const [sentence = ''] = oneLine(firstLine.trim().replace(/^(#+|[-*>]) /, '')).split(
    /(?<=\S{3})[.;!?](?: |$)|[。；！？]/,
  );
  const title = sentence || oneLine(firstLine);
  return title.length > TITLE_CHARS ? `${cutAt(title, ' ', TITLE_CHARS)}…` : title;
}

export function slugOf(words: string): string {
  const slug = words
    .normalize('NFKC')
    .toLowerCase()
    .replace(/['’]/g, '')
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, '-')
    .replace(/^-|-$/g, '');
  // A Chinese character says about as much as three letters.
  return cutAt(slug, '-', /\p{sc=Han}/u.test(slug) ? SLUG_CHARS / 2 : SLUG_CHARS) || 'note';
}

function cutAt(text: string, separator: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const boundary = text.lastIndexOf(separator, maxChars);
  return text.slice(0, boundary > maxChars / 2 ? boundary : maxChars).replace(/[\uD800-\uDBFF]$/, '');
}
