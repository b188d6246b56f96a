// What reaches a hub on another machine.
import { expect, test } from 'vitest';
import { connect } from '../support/mcp-client.ts';
import { newUser } from '../support/user.ts';

const holdsText = (user, text) => Object.values(user.stored()).some((bytes) => bytes.includes(text));
const prompt = (user, text) => user.json(['hook', 'run', '--event', JSON.stringify({ type: 'prompt', prompt: text })]);

async function memberOfRemoteHub() {
  const [server, member] = [newUser(), newUser()];
  const api = await server.api();
  await member.json(['login', ...api.flags]);
  return { server, member, api };
}

test('a remote hub recalls, but keeps no word of a prompt until the user says so; the log can be erased', async () => {
  const { server, member } = await memberOfRemoteHub();
  const { uri } = await member.json(['memorize', 'Refund webhooks need an idempotency key']);
  expect((await prompt(member, 'why do refund webhooks need idempotency, zebrafinch?')).context).toContain(uri);
  const last = await member.json(['recall', '--last']);
  expect(last).toMatchObject({ prompt: '', injected: [uri], results: [{ matched_terms: [] }] });
  expect(holdsText(server, 'zebrafinch')).toBe(false);

  await member.json(['config', 'set', 'log_prompts', 'always']);
  await prompt(member, 'what about the kookaburra?');
  expect((await member.json(['recall', '--last'])).prompt).toContain('kookaburra');
  await member.json(['recall', '--clear'], { code: 2 });
  expect(await member.json(['recall', '--clear', '--yes'])).toEqual({ erased: 2 });
  expect(holdsText(server, 'kookaburra')).toBe(false);
});

test('a connector is on for a remote hub only once the user has turned it on for that hub', async () => {
  const [member, { flags }, other] = [newUser(), await newUser().api(), await newUser().api()];
  const isOn = async (...given) =>
    (await member.json(['connector', 'list', ...given])).items.find(({ name }) => name === 'local-memory').enabled;
  await member.json(['connector', 'enable', 'local-memory']);
  const { connectors } = await member.json(['setup', '--yes', '--no-startup', ...flags]);
  expect([connectors.map(({ enabled }) => enabled), await isOn()]).toEqual([[false, false, false], false]);
  expect((await member.error(['connector', 'scheduled', 'local-memory'], { input: null })).code).toBe('cancelled');

  await member.json(['connector', 'enable', 'local-memory']);
  expect([await isOn(), await isOn(...other.flags), await isOn('--store', member.store)]).toEqual([true, false, true]);
});

test.each(['command', 'tool', 'proposal'])("a purge by %s on a remote hub clears this machine's logs", async (way) => {
  const { member } = await memberOfRemoteHub();
  const text = 'The vault opens to zq7marmot';
  const uri = way === 'proposal' ? 'preferences://user' : 'note://vault';
  await member.json(['memorize', '--uri', uri, text]);
  const { log_path } = await member.json(['run', 'echo', 'unlocking with zq7marmot']);
  member.write('.memhub/outbox/a.json', { hub: 'elsewhere', input: { text } });

  let reply =
    way === 'command'
      ? await member.json(['forget', uri, '--purge', '--yes'])
      : await (await connect(member)).call('forget', { uri, purge: true });
  if (way === 'proposal') reply = await member.json(['proposal', 'accept', reply.proposal_id]);
  expect(JSON.stringify(reply)).not.toContain('zq7marmot');
  expect(member.read(log_path)).toBe('unlocking with *********\n');
  expect(Object.keys(member.stored(member.path('.memhub/outbox')))).not.toContain('a.json');
});
