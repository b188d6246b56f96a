import { isDeepStrictEqual } from 'node:util';
import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser';
import { type Path, type TableFormat, valueAt } from './format.ts';
import { appendParagraph, cutLines, cutParagraph, lineEndingOf, splice, SyntaxFault } from './splice.ts';

export const TOML: TableFormat = { get, set, remove };

/** A `key = value` or a `[table]`, with its full path. */
interface Entry<Node = AST.TOMLKeyValue | AST.TOMLTable> {
  node: Node;
  path: Path;
}

function parse(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: '1.1' });
  } catch (error) {
    throw error instanceof ParseError ? new SyntaxFault(text, error.index, error.message.toLowerCase()) : error;
  }
}

function entriesIn(nodes: Entry['node'][], parent: Path = []): Entry[] {
  return nodes.flatMap((node) => {
    if (node.type === 'TOMLTable') return [{ node, path: node.resolvedKey }, ...entriesIn(node.body, node.resolvedKey)];
    const path = [...parent, ...getStaticTOMLValue(node.key)];
    return [{ node, path }, ...(node.value.type === 'TOMLInlineTable' ? entriesIn(node.value.body, path) : [])];
  });
}

function isPair(entry: Entry): entry is Entry<AST.TOMLKeyValue> {
  return entry.node.type === 'TOMLKeyValue';
}

function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === path[index]);
}

function get(text: string, path: Path = []): unknown {
  return valueAt(getStaticTOMLValue(parse(text)), path);
}

/** Sets a key inside a table, in whichever of TOML's three ways the file already writes that table. */
function set(text: string, path: Path, value: unknown): string {
  if (isDeepStrictEqual(get(text, path), value)) return text;
  const entries = entriesIn(parse(text).body[0].body);
  const pairFrom = (depth: number): string => `${formatKey(path.slice(depth))} = ${formatValue(value)}`;
  const addLineAfter = (node: Entry['node'], line: string): string => {
    const lineEnd = node.range[1] + text.slice(node.range[1]).search(/\r?\n|$/);
    return splice(text, lineEnd, lineEnd, lineEndingOf(text) + line);
  };

  const holder = entries.filter(isPair).findLast((entry) => startsWith(path, entry.path));
  if (holder) {
    const held = holder.node.value;
    if (holder.path.length === path.length) return splice(text, ...held.range, formatValue(value));
    if (held.type !== 'TOMLInlineTable')
      throw new SyntaxFault(text, held.range[0], `"${holder.path.join('.')}" should be a table`);
    const last = held.body.at(-1);
    const at = last ? last.range[1] : held.range[0] + 1;
    return splice(text, at, at, `${last ? ', ' : ''}${pairFrom(holder.path.length)}`);
  }

  const tablePath = path.slice(0, -1);
  const table = entries.find((entry) => !isPair(entry) && isDeepStrictEqual(entry.path, tablePath));
  if (table) return addLineAfter(table.node, pairFrom(tablePath.length));

  for (const { node, path: siblingPath } of entries.filter(isPair).toReversed()) {
    const depth = siblingPath.length - node.key.keys.length;
    const isDottedSibling = depth < tablePath.length && startsWith(siblingPath, tablePath);
    if (isDottedSibling && node.parent.type !== 'TOMLInlineTable') return addLineAfter(node, pairFrom(depth));
  }
  return appendParagraph(text, [`[${formatKey(tablePath)}]`, pairFrom(tablePath.length)]);
}

/** Removes a key, or a table with all that is under it. */
function remove(text: string, path: Path): string {
  const node = entriesIn(parse(text).body[0].body).find((entry) => startsWith(entry.path, path))?.node;
  return node ? remove(cut(text, node), path) : text;
}

function cut(text: string, node: Entry['node']): string {
  if (node.type === 'TOMLTable') return cutParagraph(text, ...node.range);
  if (node.parent.type !== 'TOMLInlineTable') return cutLines(text, ...node.range);
  const { body, range } = node.parent;
  const [previous, next] = [body[body.indexOf(node) - 1], body[body.indexOf(node) + 1]];
  if (previous) return splice(text, previous.range[1], node.range[1], '');
  if (next) return splice(text, node.range[0], next.range[0], '');
  return splice(text, node.range[0], range[1], text.slice(node.range[1], range[1]).replace(/^\s*,/, ''));
}

function formatKey(path: Path): string {
  return path
    .map(String)
    .map((key) => (/^[\w-]+$/.test(key) ? key : formatValue(key)))
    .join('.');
}

function formatValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(', ')}]`;
  // JSON's escapes are TOML's, except that TOML also forbids a bare DEL.
  if (typeof value !== 'object') return JSON.stringify(value).replaceAll('\u007F', '\\u007f');
  const pairs = Object.entries(value ?? {}).map(([key, inner]) => `${formatKey([key])} = ${formatValue(inner)}`);
  return `{ ${pairs.join(', ')} }`;
}
