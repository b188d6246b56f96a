import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutPrivateBlocks, withoutPrivateText } from '../../src/protocol/private-text.ts';
import { newHub } from '../support/hub.ts';
import { holds, textOf } from '../support/properties.ts';
import { deadAddress, mockServer } from '../support/servers.ts';
import { eventually, newUser } from '../support/user.ts';

const SECRET = 'quokka';

test.each([
  ['a <private>x</private> b', 'a  b', 'a  b'],
  ['a <PRIVATE>x\r\ny</Private> b', 'a  b', 'a  b'],
  ['a <private>x<private>y</private>z</private> b', 'a  b', 'a  b'],
  ['a <private> b <private>x</private> c', 'a ', 'a <private> b  c'],
  ['write `<private>` and `</private>`', 'write `<private>` and `</private>`', 'write `<private>` and `</private>`'],
  ['a </private> b', 'a </private> b', 'a </private> b'],
])('%j', (text, inPrompt, inMemory) => {
  expect([withoutPrivateText(text), withoutPrivateBlocks(text)]).toEqual([inPrompt, inMemory]);
});

test('a closed block is dropped wherever it stands, and text with no tag is untouched', () => {
  const around = textOf(['<private>', '</private>', 'a', ' ', '\n', '中']);
  holds(around, around, (before, after) => {
    const text = `${before}<private>${SECRET}</private>${after}`;
    expect(withoutPrivateText(text) + withoutPrivateBlocks(text)).not.toContain(SECRET);
  });
  holds(fc.string(), (text) => {
    expect(withoutPrivateText(text)).toBe(text);
  });
});

test('the hub stores and logs none of it, but keeps the element in source code', async () => {
  const { call, save, dispatch, find } = await newHub();
  const text = `The zeppelin docks at noon. <private>${SECRET}</private>`;
  const { id, ...saved } = await save(text, { title: `Zeppelin <private>${SECRET}</private>` });
  expect(saved).toMatchObject({ text: 'The zeppelin docks at noon.', title: 'Zeppelin' });
  await call('PATCH', `/memories/${id}`, { text: `${text} Or later.` });
  await call('POST', '/import', { rows: [{ text: `Imported. ${text}` }] });
  await dispatch({ type: 'prompt', prompt: `when does the zeppelin dock? <private>${SECRET}` });

  const logged = await eventually(async () => (await call('GET', '/recalls')).items[0].prompt);
  expect(logged).toBe('when does the zeppelin dock? ');
  expect(await find(SECRET)).toEqual([]);
  const xml = '<repo><private>true</private></repo>';
  expect((await save(xml, { format: 'code' })).text).toBe(xml);
});

test('it leaves neither a hook nor a save, and an unclosed tag is refused', async () => {
  const user = newUser();
  const offline = ['--base-url', await deadAddress(), '--api-key', 'any'];
  const queued = await user.json(['memorize', `Docks at noon. <private>${SECRET}</private>`, ...offline]);
  expect(queued).toMatchObject({ status: 'queued', notes: [expect.stringContaining('<private>')] });
  expect(Object.values(user.stored(user.home)).join()).not.toContain(SECRET);
  expect((await user.error(['memorize', `Docks. <private>${SECRET}`])).message).toContain('not closed');
  expect((await user.error(['memorize', `<private>${SECRET}</private>`])).message).toContain('nothing was saved');

  let sent = '';
  const hub = await mockServer((request, response) =>
    request.on('data', (chunk) => (sent += chunk)).on('end', () => response.end()),
  );
  const event = JSON.stringify({ type: 'prompt', prompt: `zeppelin <private>${SECRET}</private>` });
  await user.json(['hook', 'run', '--event', event, '--base-url', hub.url]);
  expect(JSON.parse(sent).prompt).toBe('zeppelin ');
});
