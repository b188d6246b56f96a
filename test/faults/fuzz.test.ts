// `npm run bench:growth` times the same parsers.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HOSTS } from '../../src/agents/hosts/index.ts';
import { exceededJsonLimit } from '../../src/protocol/limits.ts';
import { parseOrRefuse, PARSERS } from '../support/parsers.ts';
import { holds, textOf } from '../support/properties.ts';
import { ROOT } from '../support/user.ts';

test.each(Object.entries(PARSERS))('%s: any text is read, or refused with a message', (_, [pieces, parse]) => {
  const repeated = fc.tuple(
    textOf(pieces, 3),
    textOf(pieces, 3),
    fc.constantFrom(1, 1, 1, 1, 1, 1, 1, 40, 40, 3000),
    textOf(pieces),
  );
  holds(repeated, ([start, unit, count, end]) => {
    expect(() => parseOrRefuse(parse, start + unit.repeat(count) + end)).not.toThrow();
  });
});

test("any value in any field of a hook's payload gives no event, or one with only text where text belongs", () => {
  const folder = join(ROOT, 'test/fixtures/payloads');
  const recorded = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.json'))
    .map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
  const eventNames =
    'BeforeAgent BeforeTool AfterTool AfterAgent beforeSubmitPrompt preToolUse postToolUse sessionStart userPromptSubmitted session_start prompt pre_exec post_exec stop constructor __proto__';
  const fields = [
    ...new Set(recorded.flatMap(Object.keys)),
    ...'type command toolName toolArgs sessionId conversation_id workspace_roots tool_output'.split(' '),
  ];
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.record({ command: fc.jsonValue({ maxDepth: 1 }) }));
  const changes = fc.dictionary(fc.constantFrom(...fields), value, { maxKeys: 3 });
  holds(
    fc.constantFrom(...recorded),
    fc.option(fc.constantFrom(...eventNames.split(' ')), { freq: 2 }),
    changes,
    (base, name, changed) => {
      const payload = JSON.parse(
        JSON.stringify({ ...base, ...(name && { hook_event_name: name, type: name }), ...changed }),
      );
      for (const { dialect } of HOSTS) {
        const { type, prompt, command, cwd, session_id } = dialect.toEvent(payload) ?? {};
        if (!type) continue;
        expect(
          [type, prompt, command, cwd, session_id].filter((field) => field !== undefined && typeof field !== 'string'),
        ).toEqual([]);
        expect(() =>
          JSON.stringify(dialect.toOutput({ decision: 'deny', reason: 'no', context: 'a' }, payload)),
        ).not.toThrow();
      }
    },
  );
});

test('only nesting counts as nesting, whatever the strings hold', () => {
  holds(textOf(['[', '{', '"', '\\', ']', ',']), fc.integer({ min: 62, max: 66 }), (text, depth) => {
    const json = `[${JSON.stringify(text)},`.repeat(depth) + `0${']'.repeat(depth)}`;
    expect(exceededJsonLimit(json) !== undefined).toBe(depth > 64);
  });
});
