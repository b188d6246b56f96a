import { evaluate, type MemberNode, parse, type ValueNode } from '@humanwhocodes/momoa';
import { type Node, stripComments } from 'jsonc-parser';
import { jsonFormat } from './json-splice.ts';
import { JSONC } from './jsonc.ts';
import { SyntaxFault } from './splice.ts';

export const JSON5 = jsonFormat((text) => {
  // With no value, all that can be wrong is a comment that never ends.
  if (stripComments(text).trim() === '') return void JSONC.get(text);
  try {
    return toNode(parse(text, { mode: 'json5' }).body);
  } catch (error) {
    const { offset = 0, message } = error as Error & { offset?: number };
    throw new SyntaxFault(text, offset, message.replace(/( found)?\.? \(\d+:\d+\)$/, '').toLowerCase());
  }
});

/** Gives momoa's tree the shape of jsonc-parser's. */
function toNode(source: ValueNode | MemberNode | MemberNode['name'], parent?: Node): Node {
  const { start, end } = source.loc;
  const place = { offset: start.offset, length: end.offset - start.offset, parent };
  function branch(type: Node['type'], parts: Parameters<typeof toNode>[0][]): Node {
    const node = { ...place, type, children: [] as Node[] };
    node.children = parts.map((part) => toNode(part, node));
    return node;
  }
  if (source.type === 'Object') return branch('object', source.members);
  if (source.type === 'Member') return branch('property', [source.name, source.value]);
  if (source.type === 'Array')
    return branch(
      'array',
      source.elements.map((element) => element.value),
    );
  // The editing code treats all scalars alike.
  return { ...place, type: 'string', value: evaluate(source) };
}
