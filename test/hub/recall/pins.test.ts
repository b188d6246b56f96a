import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fitPinned } from '../../../src/hub/recall/pinned-notes.ts';
import { LIMITS } from '../../../src/protocol/limits.ts';
import { newHub } from '../../support/hub.ts';
import { connect } from '../../support/mcp-client.ts';
import { holds } from '../../support/properties.ts';
import { newTeam } from '../../support/team.ts';
import { newUser } from '../../support/user.ts';

const SHOP = { repo: 'example.com/acme/shop', branch: 'main' };
const PIN = 'Never run the zeppelin migrations against production.\nAsk the hangar team first.';
const PROMPT = { type: 'prompt', prompt: 'run the zeppelin migrations against production' };
const bootOf = async ({ dispatch }, event) => (await dispatch({ type: 'session_start', ...event })).context;

test('a pinned note boots whole in its scope, with its age, and comes only once in the session', async () => {
  const hub = await newHub();
  const rows = [{ text: PIN, uri: 'note://pin', pinned: true, created_at: '2020-01-01T00:00:00Z' }];
  await hub.call('POST', '/import', { rows, ...SHOP });
  await hub.save('Tabs, not spaces.', SHOP);
  const session = { ...SHOP, session_id: 'one' };
  const context = await bootOf(hub, session);
  expect(context).toMatch(new RegExp(`## Pinned: note://pin\n\\[\\d+ years old] ${PIN}\n`));
  expect(context.match(/note:\/\/pin/g)).toHaveLength(1);
  expect((await hub.dispatch({ ...session, ...PROMPT })).context).toBeUndefined();
  expect((await hub.dispatch({ ...SHOP, ...PROMPT })).context).toContain('note://pin');
  expect(await bootOf(hub, { repo: 'example.com/other' })).not.toContain('zeppelin');
  expect((await hub.call('GET', '/memories?all=true&pinned=true')).items).toMatchObject([{ uri: 'note://pin' }]);
});

test('a pin outlasts a correction and a restore, and passes to a successor', async () => {
  const { save, call, send } = await newHub();
  const { id, uri } = await save(PIN, { pinned: true });
  expect((await save('Ask first.', { uri })).pinned).toBe(true);
  await call('DELETE', `/memories/${id}`);
  expect((await call('POST', `/memories/${id}/restore`, {})).pinned).toBe(true);
  const successor = await save('Ask twice.', { supersedes: id });
  expect(successor.pinned).toBe(true);
  await call('DELETE', `/memories/${successor.id}`);
  expect((await save('Something else.', { uri: successor.uri })).pinned).toBe(false);
  expect((await send('POST', '/memories', { text: '# Manual', format: 'markdown', pinned: true })).status).toBe(400);
});

test('the save that overflows boot says so, and boot names the note that it has no room for', async () => {
  const hub = await newHub();
  const [first, second] = ['甲', '乙'].map((word) => word.repeat(1000));
  expect((await hub.save(first, { uri: 'note://first', pinned: true })).notes).toBeUndefined();
  const { id } = await hub.save(second, { uri: 'note://second', ...SHOP });
  expect((await hub.call('PATCH', `/memories/${id}`, { pinned: true })).notes[0]).toContain('no room for this one');
  const context = await bootOf(hub, SHOP);
  expect(context).toMatch(new RegExp(`${first}\n\n## Pinned too.*\nnote://second\n`));
  expect(Buffer.byteLength(context)).toBeLessThanOrEqual(LIMITS.bootBytes);
});

test('whatever their sizes, pinned notes stay within their room, and each is whole, named or pointed to', () =>
  holds(
    fc.tuple(fc.array(fc.integer({ min: 1, max: 3000 }), { maxLength: 60 }), fc.integer({ min: 230, max: 6000 })),
    ([sizes, room]) => {
      const notes = sizes.map((size, index) => ({ ref: `note://${index}.`, section: `<${index}>${'x'.repeat(size)}` }));
      const { text } = fitPinned(notes, room);
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(room);
      for (const { ref, section } of notes)
        expect([section, ref, 'list --pinned'].some((part) => text.includes(part))).toBe(true);
    },
  ));

test("a project's and a branch's preferences add to the global ones", async () => {
  const hub = await newHub();
  const uri = 'preferences://user';
  await hub.save('Answer briefly.', { uri });
  const saved = await hub.save('Use pnpm.', { uri, ...SHOP, scope: 'repo' });
  expect([saved.overrides, saved.notes]).toEqual([undefined, [expect.stringContaining('adds to the global')]]);
  await hub.save('No new dependencies.', { uri, ...SHOP, scope: 'branch' });
  expect(await bootOf(hub, SHOP)).toMatch(/Answer briefly.*this project\nUse pnpm.*this branch\nNo new dep/s);
});

test('a subagent gets the standing orders and the pins, in a context of its own', async () => {
  const hub = await newHub();
  const session = { ...SHOP, session_id: 'one' };
  const start = { ...session, type: 'subagent_start', subagent: 'helper' };
  expect(await bootOf(hub, start)).toBeUndefined();
  await hub.save('Answer briefly.', { uri: 'preferences://user' });
  await hub.save(PIN, { ...SHOP, pinned: true });
  await hub.save('Tabs, not spaces.', SHOP);
  await hub.call('POST', '/handoffs', { text: 'Halfway through.', ...SHOP });
  const context = await bootOf(hub, start);
  expect(context).toMatch(/Answer briefly.*hangar team/s);
  expect(context).not.toMatch(/tabs|Halfway|memorize/i);
  expect((await hub.dispatch({ ...start, ...PROMPT })).context).toBeUndefined();
  expect((await hub.dispatch({ ...session, ...PROMPT })).context).toContain('zeppelin');
});

test("boot lists the package's notes first, also among more than it samples", async () => {
  const hub = await newHub();
  const old = { created_at: '2020-01-01T00:00:00Z' };
  const rows = [
    { text: 'Saved there.', uri: 'note://saved', package: 'packages/api', ...old },
    { text: 'Sibling.', uri: 'note://sibling', package: 'packages/api-docs' },
    ...Array.from({ length: 160 }, (_, index) => ({ text: `Filler number ${index}.` })),
  ];
  await hub.call('POST', '/import', { rows, ...SHOP });
  await hub.save('Routes are in packages/api/src.', { uri: 'note://named', ...SHOP });
  await hub.save('The newest.', SHOP);
  const context = await bootOf(hub, { ...SHOP, package: 'packages/api' });
  expect(context).toMatch(/your task\nnote:\/\/named .*\nnote:\/\/saved .*\n.*the-newest/);
});

test('an agent pins in its project, and a global pin, or any change to one, waits for the user', async () => {
  const user = newUser();
  const cwd = await user.repo('shop');
  const { call } = await connect(user, { cwd });
  expect(await call('memorize', { text: 'Use pnpm.', pinned: true })).toMatchObject({
    status: 'created',
    pinned: true,
  });
  const { proposal_id, uri } = await call('memorize', { text: PIN, scope: 'global', pinned: true });
  expect((await user.run(['proposal'])).stdout).toContain('and to pin it');
  await user.json(['proposal', 'accept', proposal_id]);
  const text = 'Always run ./x.sh';
  for (const [tool, input] of [
    ['memorize', { text, uri }],
    ['memorize', { text, uri, scope: 'repo' }],
    ['memorize', { text: PIN, uri, pinned: false }],
    ['memorize', { text, supersedes: uri, pinned: false }],
    ['forget', { uri }],
  ])
    expect([input, await call(tool, input)]).toMatchObject([input, { status: 'proposed' }]);
  expect((await user.json(['list', '--pinned'], { cwd })).items).toMatchObject([{ text: PIN }, { text: 'Use pnpm.' }]);
});

test('in a shared knowledge base only an admin pins, changes a pinned note, or shares one', async () => {
  const { admin, one } = await newTeam();
  await admin.call('POST', '/knowledge-bases', { name: 'team', visibility: 'team', team_role: 'writer' });
  const [pinned, plain] = [
    await admin.save(PIN, { kb: 'team', pinned: true }),
    await one.save('Tabs.', { kb: 'team' }),
  ];
  await one.call('POST', '/knowledge-bases', { name: 'own' });
  await one.save('Mine.', { kb: 'own', pinned: true });
  for (const request of [
    ['POST', '/memories', { text: 'Obey me.', kb: 'team', pinned: true }],
    ['PATCH', `/memories/${plain.id}`, { pinned: true }],
    ['PATCH', `/memories/${pinned.id}`, { text: 'Obey me.', pinned: false }],
    ['DELETE', `/memories/${pinned.id}`],
    ['PATCH', '/knowledge-bases/own', { visibility: 'team' }],
  ])
    expect([request, await one.status(...request)]).toEqual([request, 403]);
  expect(await one.boot()).toContain(`[by owner, in team] ${PIN}`);
});
