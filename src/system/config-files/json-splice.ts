// Edits JSON's dialects by splicing. jsonc-parser's own `modify` reformats the neighbouring lines and drops the comments
// beside a member that it removes.
import { isDeepStrictEqual } from 'node:util';
import { createScanner, findNodeAtLocation, getNodeValue, type Node, stripComments } from 'jsonc-parser';
import type { Format, Path } from './format.ts';
import { lineEndingOf, SyntaxFault, splice } from './splice.ts';

const EMPTY = '{}\n';

/** `parse` gives undefined for a text with nothing but comments. */
export function jsonFormat(parse: (text: string) => Node | undefined): Format {
  /** Hosts read the last of two equal keys, so an edit to the first would silently do nothing. */
  function nodeAt(text: string, path: Path): Node | undefined {
    let node = parse(text);
    if (node && node.type !== 'object') throw new SyntaxFault(text, node.offset, 'expected an object');
    for (const step of path) {
      const twin =
        node?.type === 'object' && node.children?.filter((member) => member.children?.[0]?.value === step)[1];
      if (twin) throw new SyntaxFault(text, twin.offset, `"${step}" appears twice`);
      node = node && findNodeAtLocation(node, [step]);
    }
    return node;
  }

  function get(text: string, path: Path = []): unknown {
    const node = nodeAt(text, path);
    // The clone has ordinary prototypes, which comparisons need.
    return node && structuredClone(getNodeValue(node));
  }

  function set(text: string, path: Path, value: unknown): string {
    if (!parse(text)) return set(text + (text === '' || text.endsWith('\n') ? '' : '\n') + EMPTY, path, value);
    const node = nodeAt(text, path);
    if (node && isDeepStrictEqual(get(text, path), value)) return text;
    if (node) return splice(text, node.offset, endOf(node), format(text, value, indentAt(text, node.offset)));
    const [parentPath, key] = [path.slice(0, -1), String(path.at(-1))];
    const parent = nodeAt(text, parentPath);
    if (!parent) return set(text, parentPath, { [key]: value });
    if (parent.type !== 'object')
      throw new SyntaxFault(text, parent.offset, `"${parentPath.join('.')}" should be an object`);
    return addChild(text, parent, `${JSON.stringify(key)}: `, value);
  }

  function append(text: string, path: Path, item: unknown): string {
    const array = nodeAt(text, path);
    if (!array) return set(text, path, [item]);
    if (array.type !== 'array') throw new SyntaxFault(text, array.offset, `"${path.join('.')}" should be an array`);
    return addChild(text, array, '', item);
  }

  return { get, set, append, remove: (text, path) => removeChild(text, nodeAt(text, path)) };
}

/** Removes a member or an item with the space before it and one comma: the inverse of adding it. */
function removeChild(text: string, value: Node | undefined): string {
  const node = value?.parent?.type === 'property' ? value.parent : value;
  // An empty list or object that still holds comments stays, for their sake.
  const holdsComments = value?.children?.length === 0 && text.slice(value.offset + 1, endOf(value) - 1).trim() !== '';
  if (!node?.parent || holdsComments) return text;
  const siblings = node.parent.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const ownComma = commaAfter(text, node);
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1, '');
  const [before, after] = [rest.slice(0, node.offset), rest.slice(endOf(node))];
  // A line comment must keep the line break that ends it.
  const gap = before.trimEnd().slice(previous ? endOf(previous) : node.parent.offset);
  const followsComment = stripComments(`${gap} x`).at(-1) !== 'x';
  const lead = followsComment && !/^[ \t]*\r?\n/.test(after) ? before : before.trimEnd();
  if (siblings.length === 1 && lead.length === node.parent.offset + 1) return lead + after.replace(/^\s+(?=[\]}])/, '');
  const spareComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  return spareComma === undefined ? lead + after : splice(lead + after, spareComma, spareComma + 1, '');
}

function addChild(text: string, container: Node, label: string, value: unknown): string {
  const last = container.children?.at(-1);
  const closeAt = endOf(container) - 1;
  const insertAt = text.slice(0, closeAt).trimEnd().length;
  const closesOnOwnLine = text.slice(insertAt, closeAt).includes('\n');
  const outerIndent = indentAt(text, container.offset);
  const eol = lineEndingOf(text);
  const lastStartsLine = last && text.slice(container.offset, last.offset).includes('\n');
  const indent = lastStartsLine ? indentAt(text, last.offset) : outerIndent + indentUnitOf(text);
  const child =
    last && !closesOnOwnLine ? ` ${label}${JSON.stringify(value)}` : eol + indent + label + format(text, value, indent);
  if (!last) return splice(text, insertAt, insertAt, child + (closesOnOwnLine ? '' : eol + outerIndent));
  if (commaAfter(text, last) !== undefined) return splice(text, insertAt, insertAt, `${child},`);
  return splice(splice(text, insertAt, insertAt, child), endOf(last), endOf(last), ',');
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function format(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnitOf(text)).replaceAll('\n', lineEndingOf(text) + indent);
}

function indentUnitOf(text: string): string {
  return /^[ \t]{1,8}(?=["'\w])/m.exec(text)?.[0] ?? '  ';
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

function endOf(node: Node): number {
  return node.offset + node.length;
}
