import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROUTES } from '../../src/protocol/routes.ts';
import { validate } from '../../src/protocol/validate.ts';
import { connect } from '../support/mcp-client.ts';
import { newUser } from '../support/user.ts';

const RAW = /Too (small|big)|Invalid |expected \w+, received|Unrecognized/;

function faultOf(schema, value) {
  try {
    validate(schema, value);
    return '';
  } catch (error) {
    return error.message;
  }
}

test.each([
  ['createKnowledgeBase', {}, 'name: is missing'],
  ['createKnowledgeBase', { name: '  ' }, 'name: is empty'],
  ['createKnowledgeBase', { name: 7 }, 'name: must be text'],
  ['createKnowledgeBase', { name: 'x'.repeat(201) }, 'name: takes at most 200 characters'],
  ['createKnowledgeBase', { name: 'x', visibility: 'all' }, 'visibility: must be one of private, members, team'],
  ['editMemory', { ref: 'x', tags: Array(51).fill('x') }, 'tags: takes at most 50 items'],
  ['listUsers', { limit: 0 }, 'limit: must be at least 1'],
  ['listUsers', { limit: 1.5 }, 'limit: must be a whole number'],
  ['changePassword', { password: 'short' }, 'password: needs at least 10 characters'],
])('%s names the field and its limit: %#', (route, input, message) => {
  expect(faultOf(ROUTES[route].input, input)).toBe(message);
});

test("no field of any route is refused in the library's own words", () => {
  const fields = Object.values(ROUTES).flatMap(({ input }) => Object.values(input.shape));
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('', 'x'.repeat(6000), -1, 1e12, undefined));
  for (const each of fc.sample(value, { seed: 1, numRuns: 25 }))
    expect(fields.map((field) => faultOf(field, each)).filter((fault) => RAW.test(fault))).toEqual([]);
});

test('a setting and an MCP tool get the same words', async () => {
  const user = newUser();
  expect((await user.error(['config', 'set', 'hook_timeout_ms', '1'])).message).toMatch(/: must be at least \d+$/);
  const { client } = await connect(user);
  const { content } = await client.callTool({ name: 'search', arguments: { query: 'x', limit: 0 } });
  expect(content[0].text).toMatch(/limit.*must be at least 1/);
});
