// The yaml package keeps comments when it prints a document, but not its layout, so it only parses here.
import { isDeepStrictEqual } from 'node:util';
import { type Document, isCollection, isMap, isPair, isScalar, parseDocument, stringify, visit } from 'yaml';
import type { Pair, ParsedNode, ScalarTag, YAMLMap, YAMLSeq } from 'yaml';
import { type Format, isTable, type Path, type Table, valueAt } from './format.ts';
import { cutLines, lineEndingOf, splice, SyntaxFault } from './splice.ts';

type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;
type Child = ParsedNode | Pair<ParsedNode, ParsedNode | null>;

/** A value in the text. `key` is its key in a map, and `parent` is missing at the top. */
interface Place {
  node: ParsedNode | null;
  key?: ParsedNode;
  parent?: Collection;
  child?: Child;
}

/** A value tagged `!!js`, which dsh evaluates. */
export class JsExpression {
  constructor(readonly source: string) {}
}

const customTags: ScalarTag[] = [
  {
    tag: 'tag:yaml.org,2002:js',
    identify: (value) => value instanceof JsExpression,
    resolve: (source) => new JsExpression(source),
    stringify: ({ value }) => JSON.stringify((value as JsExpression).source),
  },
];

export const YAML: Format = { get, set, append, remove };

function parse(text: string): Document.Parsed {
  // Hosts take it for a line break and this parser does not, so they would disagree on what the file holds.
  const bareReturn = text.search(/\r(?!\n)/);
  if (bareReturn >= 0)
    throw new SyntaxFault(text, bareReturn, 'a line ends in a carriage return alone; save it with LF or CRLF');
  // A tag that only the host knows is no error.
  const document = parseDocument(text, {
    customTags,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
  });
  const [error] = document.errors;
  if (error) throw new SyntaxFault(text, error.pos[0], error.message.replace(/; please use .*/, '').toLowerCase());
  visit(document, { Map: (_, map) => requireUniqueKeys(text, map as YAMLMap.Parsed) });
  return document;
}

/** The parser's own check compares each key with every other. */
function requireUniqueKeys(text: string, { items }: YAMLMap.Parsed): void {
  const seen = new Set<unknown>();
  for (const { key } of items) {
    if (!isScalar(key)) continue;
    if (seen.has(key.value)) throw new SyntaxFault(text, key.range[0], 'map keys must be unique');
    seen.add(key.value);
  }
}

function get(text: string, path: Path = []): unknown {
  const document = parse(text);
  try {
    return valueAt(document.toJS(), path);
  } catch (error) {
    throw new SyntaxFault(text, Math.max(0, text.indexOf('*')), (error as Error).message.toLowerCase());
  }
}

/** The places along a path, from the top, as far as the text spells them out. */
function placesOn(text: string, path: Path): Place[] {
  const places: Place[] = [{ node: parse(text).contents }];
  for (const step of path) {
    const parent = places.at(-1)!.node;
    if (!isCollection(parent)) break;
    const child = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && key.value === step)
      : parent.items[step as number];
    if (!child) break;
    places.push(isPair(child) ? { parent, child, key: child.key, node: child.value } : { parent, child, node: child });
  }
  return places;
}

function set(text: string, path: Path, value: unknown): string {
  if (isDeepStrictEqual(get(text, path), value)) return text;
  const places = placesOn(text, path);
  const missing = path.slice(places.length - 1);
  const nested = missing.reduceRight((inner, key) => ({ [key]: inner }), value);
  const edited = missing.length > 0 ? extend(text, places.at(-1)!, nested) : replace(text, places.at(-1)!, value);
  return verified(text, path, edited, value);
}

function append(text: string, path: Path, item: unknown): string {
  const [places, items] = [placesOn(text, path), get(text, path)];
  if (places.length <= path.length && items === undefined) return set(text, path, [item]);
  return verified(text, path, extend(text, places.at(-1)!, [item]), [...(Array.isArray(items) ? items : []), item]);
}

function remove(text: string, path: Path): string {
  const places = placesOn(text, path);
  const { parent, child } = places[path.length] ?? {};
  if (!parent || !child) return text;
  const [parentPath, step] = [path.slice(0, -1), path.at(-1)];
  const siblings = Object.entries(get(text, parentPath) as object).filter(([name]) => name !== String(step));
  const rest = isMap(parent) ? Object.fromEntries(siblings) : siblings.map(([, item]) => item);

  if (parent.flow) return verified(text, parentPath, cutFromBrackets(text, parent, child), rest);
  // A block with no lines would read as null.
  const isLast = parent.items.length === 1;
  const start = isMap(parent) ? startOf(child) : text.lastIndexOf('-', startOf(child) - 1);
  const end = endOf(text, child);
  // At the top, though, `{}` would be in the way of the next line that the user adds.
  if (isLast && isMap(parent) && parentPath.length === 0) return verified(text, [], cutLines(text, start, end), null);
  if (isLast && !places.at(-2)?.key) return verified(text, parentPath, splice(text, start, end, inline(rest)), rest);
  const cut = cutLines(text, start, end);
  return verified(text, parentPath, isLast ? replace(cut, placesOn(cut, parentPath).at(-1)!, rest) : cut, rest);
}

/** Removes the item and one comma, and keeps the comments around it. */
function cutFromBrackets(text: string, { items }: Collection, child: Child): string {
  const previous: Child | undefined = items[(items as Child[]).indexOf(child) - 1];
  const after = text.slice(endOf(text, child));
  if (!previous) return text.slice(0, startOf(child)) + after.replace(/^\s*,\s*/, '');
  const gap = text.slice(endOf(text, previous), startOf(child)).replace(/^((?:\s|#.*)*),/, '$1');
  const endsComment = gap.includes('#') && !/^\s*\n/.test(after);
  return text.slice(0, endOf(text, previous)) + (endsComment ? gap : gap.trimEnd()) + after;
}

/** Adds a map's pairs, or a list's items, after those that are there. */
function extend(text: string, place: Place, added: unknown): string {
  const { node } = place;
  if (!node || (isScalar(node) && node.value === null)) return replace(text, place, added);
  if (!isCollection(node) || isMap(node) !== isTable(added)) {
    const expected = isTable(added) ? 'a map' : 'a list';
    throw new SyntaxFault(text, node.range[0], `expected ${expected}, written out and not as an alias`);
  }
  const last = node.items.at(-1);
  if (!last) return replace(text, place, added);
  const end = endOf(text, last);
  if (node.flow) return splice(text, end, end, `, ${inline(added).slice(1, -1)}`);
  return addBlock(text, end, columnOf(text, node.range[0]), added);
}

function replace(text: string, { node, key, parent }: Place, value: unknown): string {
  if (!node && !key) {
    const block = blockOf(text, 0, value).join(lineEndingOf(text));
    return text === '' || text.endsWith('\n') ? text + block + lineEndingOf(text) : text + lineEndingOf(text) + block;
  }
  const start = key ? text.indexOf(':', key.range[1]) + 1 : node!.range[0];
  const end = node && node.range[1] > node.range[0] ? endOf(text, node) : start;
  const hasChildren = (isTable(value) || Array.isArray(value)) && Object.keys(value).length > 0;
  if (!hasChildren || parent?.flow) return splice(text, start, end, `${key ? ' ' : ''}${inline(value)}`.trimEnd());
  if (key) return addBlock(splice(text, start, end, ''), start, columnOf(text, key.range[0]) + indentOf(text), value);
  // After `---` there is no room for a block on the same line.
  if (!parent && (start === end || columnOf(text, start) > 0))
    return addBlock(splice(text, start, end, ''), start, 0, value);
  return splice(text, start, end, blockOf(text, columnOf(text, start), value).join(lineEndingOf(text)).trimStart());
}

/** Below the line that holds `offset`, so that a comment at its end stays there. */
function addBlock(text: string, offset: number, column: number, value: unknown): string {
  const lineEnd = offset + text.slice(offset).search(/\r?\n|$/);
  return splice(text, lineEnd, lineEnd, ['', ...blockOf(text, column, value)].join(lineEndingOf(text)));
}

/** Hosts differ on which plain words are strings (`no`, `1:30`), so every string is quoted. */
const QUOTED = {
  defaultStringType: 'QUOTE_DOUBLE',
  defaultKeyType: 'PLAIN',
  doubleQuotedAsJSON: true,
  lineWidth: 0,
} as const;

function blockOf(text: string, column: number, value: unknown): string[] {
  const lines = stringify(value, { ...QUOTED, customTags, indent: indentOf(text) })
    .trimEnd()
    .split('\n');
  return lines.map((line) => ' '.repeat(column) + line);
}

function inline(value: unknown): string {
  return stringify(value, {
    ...QUOTED,
    customTags,
    nullStr: '',
    collectionStyle: 'flow',
    flowCollectionPadding: false,
  }).trimEnd();
}

/** YAML has too many forms to trust a splice, so the whole result must read as intended. */
function verified(text: string, path: Path, edited: string, value: unknown): string {
  const plain = (data: unknown): unknown => JSON.parse(JSON.stringify(data ?? null));
  const expected = withValue(plain(get(text)), path, value);
  try {
    if (isDeepStrictEqual(plain(get(edited)), plain(expected))) return edited;
  } catch {
    // Reported below, at a line of the text that the user has.
  }
  const offset = placesOn(text, path).at(-1)?.node?.range[0] ?? 0;
  throw new SyntaxFault(text, offset, 'an edit here would change other values, as anchors and merge keys can');
}

function withValue(root: unknown, [step, ...rest]: Path, value: unknown): unknown {
  if (step === undefined) return value;
  const inner = withValue(valueAt(root, [step]), rest, value);
  return Array.isArray(root) ? root.with(step as number, inner) : { ...(root as Table), [step]: inner };
}

function startOf(child: Child): number {
  return (isPair(child) ? child.key : child).range[0];
}

/** The end of the last value in it. A block's own range runs on over the line breaks and comments that follow. */
function endOf(text: string, child: Child): number {
  if (isPair(child)) return endOf(text, child.value ?? child.key);
  const source = text.slice(child.range[0], child.range[1]);
  // The blank lines after `|+` are part of its value.
  if (/^[|>]\d?\+/.test(source)) return child.range[0] + source.replace(/\r?\n$/, '').length;
  const last = isCollection(child) && !child.flow && child.items.at(-1);
  return last ? endOf(text, last) : text.slice(0, child.range[1]).trimEnd().length;
}

function columnOf(text: string, offset: number): number {
  return offset - text.slice(0, offset).lastIndexOf('\n') - 1;
}

/** The indentation of the text's first nested map. */
function indentOf(text: string): number {
  return /^( *)\w+:\r?\n\1( {2,8})\w/m.exec(text)?.[2]?.length ?? 2;
}
