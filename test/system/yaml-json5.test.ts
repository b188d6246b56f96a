import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { JSON5 } from '../../src/system/config-files/json5.ts';
import { YAML } from '../../src/system/config-files/yaml.ts';
import { holds, textOf } from '../support/properties.ts';

const awkward = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  textOf(['"', "'", '\\', '\n', ': ', ' #', '- ', '{', ']', '!!js ', '*a', 'no', '1:30', ' '], 8),
);
const refusal = (problem, line) => expect.objectContaining({ message: expect.stringContaining(problem), line });

describe('YAML', () => {
  const neighbours = fc.subarray([
    '# 注释 plugins:',
    'model: "x" # why',
    'prompt: |\n  plugins:\n    - not real\n',
    'base: &base\n  a: 1\nother:\n  <<: *base',
    'run: !!js process.cwd()',
    'list:\n- a\n- b: 1\n  c: [1,\n    2]',
    '',
  ]);
  const last = fc.constantFrom(
    '',
    '\n',
    '\nlast: 1',
    '\n\n# the end\n',
    '\nlast: >-\n  a\n  b\n',
    '\nlast: |+\n  a\n\n',
  );
  const fileWith = (...forms) =>
    fc
      .tuple(fc.constantFrom([], ['---']), neighbours, fc.constantFrom(...forms), last, fc.constantFrom('\n', '\r\n'))
      .map(([start, before, form, end, eol]) => ([...start, ...before, form].join('\n') + end).replaceAll('\n', eol));
  const comments = (text) => text.match(/# (注释|why|the end|kept)/g);

  test('a map is added in any layout, any text stays text, and removing it gives the bytes back', () => {
    const file = fileWith(
      'servers: {} # kept',
      'servers: { a: {b: 1} }',
      'servers: {a: 1,}',
      'servers:\n  a: |+\n    text\n\nnext: 1',
      'servers:\n    a:\n        b: 1 # kept\n    # kept',
      '"servers":\n  a:',
      'servers: # kept\n  a: |\n    text',
    );
    holds(file, awkward, (text, command) => {
      const entry = { command, args: ['mcp'] };
      const edited = YAML.set(
        YAML.set(text, ['servers', 'memhub', 'command'], command),
        ['servers', 'memhub', 'args'],
        ['mcp'],
      );
      expect(YAML.get(edited)).toEqual({ ...YAML.get(text), servers: { ...YAML.get(text).servers, memhub: entry } });
      expect(YAML.set(edited, ['servers', 'memhub'], entry)).toBe(edited);
      expect(
        YAML.get(YAML.set(edited, ['servers', 'memhub', 'args'], [command]), ['servers', 'memhub', 'args']),
      ).toEqual([command]);
      expect(YAML.remove(edited, ['servers', 'memhub'])).toBe(text);
    });
  });

  test('an item is added to a list that is missing, null, empty, in a block or in brackets', () => {
    const file = fileWith(
      '',
      'plugins:',
      'plugins: ~ # kept',
      'plugins:\n  enabled: # kept',
      'plugins:\n  enabled: [] # kept',
      'plugins:\n  enabled:\n  - a # kept\n  disabled: []',
      'plugins:\n  enabled:\n    - a\n\n    # kept\n    - b',
      'plugins: {enabled: [a, b]}',
    );
    const path = ['plugins', 'enabled'];
    holds(file, awkward, (text, item) => {
      const items = YAML.get(text, path);
      const edited = YAML.append(text, path, item);
      expect([YAML.get(edited, path), comments(edited)]).toEqual([[...(items ?? []), item], comments(text)]);
      const undone = YAML.remove(edited, [...path, items?.length ?? 0]);
      if (items) expect(undone).toBe(text);
      expect([YAML.get(undone, path), comments(undone)]).toEqual([items ?? [], comments(text)]);
    });
  });

  test.each(['', '# mine', '# mine\n[]\n', '---\n', '--- []\n', '- id: a\n  config: !!js x\n', '[{id: a}]', '  - a\n'])(
    'a list at the top stays a list: %j',
    (text) => {
      const items = YAML.get(text) ?? [];
      const edited = YAML.append(text, [], { insert: [{ id: 'memhub' }] });
      expect(YAML.get(edited)).toEqual([...items, { insert: [{ id: 'memhub' }] }]);
      expect(YAML.get(YAML.remove(edited, [items.length]))).toEqual(items);
    },
  );

  test.each([
    ['a:\n  - x\n  - y # why\n', 0, 'a:\n  - y # why\n'],
    ['a:\n- x\nb: 1\n', 0, 'a: []\nb: 1\n'],
    ['a: [x, y]', 0, 'a: [y]'],
    ['a: [x,]', 0, 'a: []'],
    ['a: [\n  x, # kept\n  y\n]', 1, 'a: [\n  x # kept\n]'],
    ['a: [\n  x,\n  # kept\n  y,\n]', 0, 'a: [\n  # kept\n  y,\n]'],
    ['a:\n  -\n    k: x\n  - y\n', 0, 'a:\n  - y\n'],
  ])('from %j, item %i is removed alone', (text, index, expected) => {
    expect(YAML.remove(text, ['a', index])).toBe(expected);
  });

  test('it follows the indentation and line endings of the file', () => {
    expect(YAML.set('a:\r\n    b: 1\r\n', ['c', 'd'], ['no'])).toBe(
      'a:\r\n    b: 1\r\nc:\r\n    d:\r\n        - "no"\r\n',
    );
  });

  test.each([
    ['a: 1\n b: [', 'nested mappings', 1],
    ['a: 1\na: 2', 'unique', 2],
    ['# mine\rservers: {a: 1}\r', 'carriage return alone', 1],
    ['a: 1\n---\nb: 2', 'multiple documents', 2],
    ['\nservers: [a]', 'expected a map', 2],
    ['\n\nservers: *gone', 'alias', 3],
    ['shared: &s {a: 1}\nservers: *s', 'not as an alias', 2],
    ['servers: &s\n  a: 1\ncopy: *s', 'would change other values', 2],
    ['base: &b\n  servers: {a: 1}\n<<: *b', 'would change other values', 1],
  ])('%j is refused', (text, problem, line) => {
    expect(() => YAML.set(text, ['servers', 'memhub'], 1)).toThrow(refusal(problem, line));
  });
});

describe('JSON5', () => {
  const gap = textOf([' ', '\n', '\r\n', '/* c, } */', "// it's, ]\n"], 3);
  const members = fc.subarray(
    ["a: 'x // \\' }'", "'b': +0x1F", '$c: [.5, Infinity,]', '"d": {e: null}', "中: 'a\\\nb'"],
    { minLength: 1 },
  );
  const file = fc
    .tuple(members, gap, gap, fc.constantFrom('', ','))
    .map(([parts, before, after, comma]) => `${after}{${before}${parts.join(`${after},${before}`)}${comma}${after}}`);

  test('setting a member keeps the rest; removing it gives the bytes back', () => {
    holds(file, awkward, (text, item) => {
      const edited = JSON5.append(text, ['ours', 'list'], item);
      expect(JSON5.get(edited)).toEqual({ ...JSON5.get(text), ours: { list: [item] } });
      expect(JSON5.remove(edited, ['ours'])).toBe(text);
    });
  });

  test('a key is found however it is quoted', () => {
    expect(JSON5.set("{\n  a: {'b': 1}, // why\n}", ['a', 'b'], 2)).toBe("{\n  a: {'b': 2}, // why\n}");
  });

  test.each([
    ['{\na: 1,\nb c}', 'unexpected', 3],
    ['{\na: [1', 'unexpected', 2],
    ["{a: {},\n'a': {}}", 'appears twice', 2],
  ])('%j is refused', (text, problem, line) => {
    expect(() => JSON5.set(text, ['a', 'x'], 1)).toThrow(refusal(problem, line));
  });
});
