import { expect, test } from 'vitest';
import { connect } from '../support/mcp-client.ts';
import { newUser } from '../support/user.ts';

const TEXT = 'The zeppelin docks at gate 404';

test('blank arguments are absent, and values sent as text are read', async () => {
  const { client, call } = await connect(newUser());
  const { inputSchema } = (await client.listTools()).tools.find(({ name }) => name === 'search');
  expect(inputSchema).toMatchObject({
    type: 'object',
    required: ['query'],
    properties: { limit: { type: 'integer' } },
  });

  const saved = await call('memorize', {
    text: TEXT,
    title: '',
    uri: null,
    kb: ' ',
    supersedes: '',
    scope: 'Global',
    tags: '["air"]',
  });
  expect(saved).toMatchObject({ status: 'created', title: TEXT, scope: 'global', tags: ['air'] });
  expect((await call('memorize', { text: 'The blimp docks too', tags: 'air, slow', uri: 'null' })).tags).toEqual([
    'air',
    'slow',
  ]);
  expect((await call('search', { query: 'docks', limit: '1', all: 'True', tags: null })).results).toHaveLength(1);
  expect((await call('search', { query: 404 })).results).toMatchObject([{ uri: saved.uri }]);
  expect(await call('forget', { uri: saved.uri, purge: 'false' })).toMatchObject({ status: 'forgotten' });
});

test.each([{ text: '' }, { text: null }, { text: TEXT, tags: '["air"' }, { text: TEXT, scope: 'galaxy' }])(
  '%j is still refused',
  async (input) => {
    const user = newUser();
    const { client } = await connect(user);
    expect((await client.callTool({ name: 'memorize', arguments: input })).isError).toBe(true);
    expect(await user.json(['export'])).toEqual([]);
  },
);

test('swallowed tool-call markup is refused with its cause, and markup that is the subject is kept', async () => {
  const user = newUser();
  const { call } = await connect(user);
  for (const tail of [
    '</text>\n<parameter name="tags">["air"]',
    '</parameter>\n</invoke>\n',
    '</parameter><parameter name="title">Air</parameter>',
  ])
    expect((await call('memorize', { text: TEXT + tail })).error.message).toContain('tool-call markup');
  expect(await user.json(['export'])).toEqual([]);

  for (const text of [
    'The parser chokes on `<parameter name="title">`',
    'Set <parameter name="timeout">30</parameter>',
  ])
    expect((await call('memorize', { text })).status).toBe('created');
});
