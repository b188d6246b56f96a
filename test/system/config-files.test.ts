import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { JSONC } from '../../src/system/config-files/jsonc.ts';
import { MARKDOWN, removeBlock, setBlock } from '../../src/system/config-files/marked-block.ts';
import { TOML } from '../../src/system/config-files/toml.ts';
import { holds, textOf } from '../support/properties.ts';

describe('JSON with comments', () => {
  const gap = textOf([' ', '\n', '\r\n', '\t', '/* c, } */', '// c, ]\n'], 3);
  const scalar = fc.constantFrom('1', 'null', '"a // b"', '"中, }"', '[]', '{}');
  const listOf = (open, close, items) =>
    fc.tuple(items, gap, gap, gap, fc.boolean()).map(([parts, before, between, after, trailing]) => {
      const body = parts.join(`${between},${before}`) + (trailing && parts.length > 0 ? `${between},` : '');
      return open + before + body + after + close;
    });
  const members = fc.uniqueArray(fc.tuple(fc.constantFrom('a', 'b', 'c'), scalar), { selector: ([key]) => key });
  const object = listOf(
    '{',
    '}',
    members.map((pairs) => pairs.map(([key, value]) => `"${key}": ${value}`)),
  );
  const withArray = listOf('[', ']', fc.array(scalar, { maxLength: 3 })).map((array) => `{"list": ${array}}`);
  const value = fc
    .jsonValue({ maxDepth: 2 })
    .map((json) => JSON.parse(JSON.stringify(json).replaceAll('__proto__', 'proto')));
  const comments = (text) => text.match(/\/\* c, \} \*\/|\/\/ c, \]/g);

  test('setting a member keeps the rest; removing it gives the bytes back', () => {
    holds(object, value, (text, added) => {
      const edited = JSONC.set(text, ['ours', 'inner'], added);
      expect(JSONC.get(edited)).toEqual({ ...JSONC.get(text), ours: { inner: added } });
      expect(JSONC.set(edited, ['ours', 'inner'], added)).toBe(edited);
      const undone = JSONC.remove(edited, ['ours']);
      // A container with no members cannot tell which of its line breaks were there before.
      if (Object.keys(JSONC.get(text)).length > 0) expect(undone).toBe(text);
      expect([JSONC.get(undone), comments(undone)]).toEqual([JSONC.get(text), comments(text)]);
    });
  });

  test('the same for an item of an array', () => {
    holds(withArray, value, (text, added) => {
      const items = JSONC.get(text, ['list']);
      const edited = JSONC.append(text, ['list'], added);
      expect(JSONC.get(edited, ['list'])).toEqual([...items, added]);
      const undone = JSONC.remove(edited, ['list', items.length]);
      if (items.length > 0) expect(undone).toBe(text);
      expect([JSONC.get(undone), comments(undone)]).toEqual([JSONC.get(text), comments(text)]);
    });
  });

  test('removing any member keeps the others and every comment', () => {
    holds(object, fc.constantFrom('a', 'b', 'c'), (text, key) => {
      const { [key]: _, ...others } = JSONC.get(text);
      const edited = JSONC.remove(text, [key]);
      expect([JSONC.get(edited), comments(edited)]).toEqual([others, comments(text)]);
    });
  });

  test('it follows the indentation and line endings of the file', () => {
    expect(JSONC.set('{\r\n\t"a": 1 // why\r\n}\r\n', ['b'], [2])).toBe(
      '{\r\n\t"a": 1, // why\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}\r\n',
    );
    expect(JSONC.set('', ['a'], 1)).toBe('{\n  "a": 1\n}\n');
    expect(JSONC.get(JSONC.set('// only a comment', ['a'], 1))).toEqual({ a: 1 });
  });

  test.each([
    ['{"hooks": {},\n"hooks": {}}', 'appears twice', 2],
    ['[]', 'expected an object', 1],
    ['{\n\n"hooks": 5}', 'should be an object', 3],
  ])('%j is refused', (text, problem, line) => {
    expect(() => JSONC.set(text, ['hooks', 'x'], 1)).toThrow(
      expect.objectContaining({ message: expect.stringContaining(problem), line }),
    );
  });
});

describe('TOML', () => {
  const top = fc.subarray([
    '# [mcp_servers.memhub]',
    'model = "x" # why',
    'note = """\n[mcp_servers.memhub]\n"""',
    'features.hooks = true',
    '',
  ]);
  const servers = fc.constantFrom(
    [],
    ['mcp_servers = {}'],
    ['mcp_servers = { other = { command = "o" } } # inline'],
    ['mcp_servers = { other.command = "o" }'],
    ['mcp_servers.other.command = "o" # dotted'],
    ['[mcp_servers]'],
    ['[mcp_servers]', 'other.command = "o"'],
    ['[mcp_servers]', 'other = { command = "o" }'],
    ['["mcp_servers".other]', "command = 'C:\\o'", '', '[mcp_servers.other.env]', 'A = "1"'],
  );
  const tables = fc.subarray(['[projects."/home/李伟"]\ntrust = "trusted"', '[[skills]]\nname = "s"', '# the end', '']);
  const file = fc
    .tuple(top, servers, tables, fc.constantFrom('\n', '\r\n'))
    .map(([a, b, c, eol]) => [...a, ...b, ...c].join('\n').replaceAll('\n', eol));
  const PATH = ['mcp_servers', 'memhub'];

  test('a table is added in any layout, any text stays text, and removing it gives the bytes back', () => {
    holds(
      file,
      fc.oneof(fc.string({ unit: 'binary' }), textOf(['"', "'", '\\', '\n', '\u007F', ']', '#'])),
      (text, command) => {
        const edited = TOML.set(TOML.set(text, [...PATH, 'command'], command), [...PATH, 'args'], ['mcp']);
        const before = TOML.get(text);
        expect(TOML.get(edited)).toEqual({
          ...before,
          mcp_servers: { ...before.mcp_servers, memhub: { command, args: ['mcp'] } },
        });
        expect(TOML.set(edited, [...PATH, 'command'], command)).toBe(edited);
        expect(TOML.remove(edited, PATH)).toBe(text);
      },
    );
  });

  test.each([
    '[mcp_servers.memhub]\ncommand = "old" # why\nenabled = true\n',
    'mcp_servers.memhub = { command = "old", enabled = true }',
    '[mcp_servers.memhub.env]\nA = "1"\n[mcp_servers.memhub]\nenabled = true',
    '[mcp_servers]\nmemhub.enabled = true',
  ])('an existing table is updated in place: %j', (text) => {
    const edited = TOML.set(text, [...PATH, 'command'], 'new');
    expect(TOML.get(edited, PATH)).toMatchObject({ command: 'new', enabled: true });
    expect(TOML.get(TOML.remove(edited, PATH), PATH)).toBeUndefined();
  });
});

describe('a marked block', () => {
  test('is added once, replaced in place, and removed to the byte', () => {
    holds(
      textOf(['# 标题', 'text', ' ', '\n', '\n\n', '`<!-- memhub:end -->`']),
      fc.constantFrom('\n', '\r\n'),
      (lines, eol) => {
        const text = lines.replaceAll('\n', eol);
        const edited = setBlock(text, MARKDOWN, 'one\ntwo');
        expect(setBlock(setBlock(text, MARKDOWN, 'old'), MARKDOWN, 'one\ntwo')).toBe(edited);
        expect(removeBlock(edited, MARKDOWN)).toBe(text);
      },
    );
  });

  test('with a marker missing, nothing is guessed', () => {
    expect(() => removeBlock(`mine\n${MARKDOWN.begin}\nmine too`, MARKDOWN)).toThrow(
      expect.objectContaining({ line: 2 }),
    );
  });
});
