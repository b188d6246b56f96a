// Two machines and their hub are edited apart, and synced in any order. Most runs drive the engine directly,
// against three real hubs; one goes through the command.
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Reconciler } from '../../src/client/sync/reconcile.ts';
import { Side } from '../../src/client/sync/side.ts';
import { ROUTES } from '../../src/protocol/routes.ts';
import { runsAt } from '../support/levels.ts';
import { ON_POSTGRES } from '../support/postgres.ts';
import { holdsSlowly } from '../support/properties.ts';
import { hangUp, mockServer, passTo } from '../support/servers.ts';
import { addMember, newMachine, syncArgs } from '../support/syncing.ts';

let machines, server, hub;
let runs = 0;

beforeAll(async () => {
  // The machines are on SQLite, so a hub on PostgreSQL has each database agree with the other.
  const databases = [runsAt('ci') && ON_POSTGRES, {}, {}];
  [server, ...machines] = await Promise.all(databases.map((options) => newMachine({ lasting: true, ...options })));
  hub = await addMember(server, 'dev');
});
afterAll(() => Promise.all([server, ...machines].map(({ user }) => user.close())));

const EDITS = ['create', 'name', 'name', 'edit', 'edit', 'edit', 'edit', 'forget', 'forget', 'restore', 'revert'];
const edit = fc.record({
  kind: fc.constantFrom(...EDITS, 'supersede', 'purge'),
  side: fc.nat(2),
  pick: fc.nat(11),
});
const sync = fc.record({
  kind: fc.constant('sync'),
  side: fc.nat(1),
  cut: fc.option(fc.record({ at: fc.nat(9), loseReply: fc.boolean() }), { freq: 2 }),
});
const steps = (length, syncWeight) =>
  fc.array(fc.oneof({ arbitrary: edit, weight: 6 }, { arbitrary: sync, weight: syncWeight }), {
    minLength: length,
    maxLength: length,
  });

/** What the edits of one run promise about its end. */
class Ledger {
  /** Each text, which is written once, and the memory that it was written to. */
  written = new Map();
  /** Replaced, forgotten or superseded by someone who saw it. */
  retired = new Set();
  erased = new Set();
  purgedIds = new Set();
  restoredIds = new Set();
  forgotten = [];

  async edit(client, kb, { kind, pick }) {
    const all = [...(await client.list(kb)), ...(await client.list(kb, '&deleted=true'))].toSorted((a, b) =>
      a.created_at.localeCompare(b.created_at),
    );
    const fitting = all.filter(({ deleted_at, superseded_by }) =>
      kind === 'restore' ? deleted_at || superseded_by : kind !== 'forget' || !deleted_at,
    );
    const memory = fitting[pick % fitting.length];
    const save = async (fields) => {
      const text = `Fact number ${this.written.size} of ${kb}.`;
      this.retired.add(all.find(({ uri }) => uri === fields.uri)?.text);
      this.written.set(text, (await client.save(text, { kb, tags: [`tag${pick}`], ...fields })).id);
    };
    if (kind === 'name') return save({ uri: `memory://name-${pick % 2}` });
    if (kind === 'create' || !memory) return save({});
    if (kind === 'edit') return save({ uri: memory.uri });
    if (kind !== 'restore') this.retired.add(memory.text);
    if (kind === 'supersede') return save({ supersedes: memory.id });
    if (kind === 'forget') {
      this.forgotten.push(memory);
      return client.forget(memory.id);
    }
    if (kind === 'purge') {
      this.purgedIds.add(memory.id);
      for (const { text } of (await client.get(memory.id)).history) this.erased.add(text);
      return client.forget(memory.id, true);
    }
    this.restoredIds.add(memory.id);
    return client.restore(
      memory.id,
      kind === 'revert' ? (await client.get(memory.id)).history.at(-1).version : undefined,
    );
  }

  check(contents) {
    const stored = contents.flatMap(({ history }) => history.map(({ text }) => text));
    const live = contents.filter(({ deleted_at, superseded_by }) => !deleted_at && !superseded_by);
    for (const [text, id] of this.written) {
      if (this.erased.has(text) || this.purgedIds.has(id)) continue;
      expect(stored).toContain(text);
      if (!this.retired.has(text)) expect(live.map((memory) => memory.text)).toContain(text);
    }
    expect(contents.filter(({ id }) => this.purgedIds.has(id))).toEqual([]);
    for (const { id, text } of this.forgotten.filter((memory) => !this.restoredIds.has(memory.id)))
      expect(live.filter((memory) => memory.id === id && memory.text === text)).toEqual([]);
  }
}

/** `syncOnce` resolves to the number of changes that it made. */
async function play(script, syncOnce) {
  const kb = `run-${runs++}`;
  const clients = [...machines, hub];
  await Promise.all(clients.map((client) => client.call('POST', '/knowledge-bases', { name: kb })));
  const ledger = new Ledger();
  await ledger.edit(hub, kb, { kind: 'create', pick: 0 });
  for (const machine of machines) await syncOnce(machine, kb);
  for (const step of script) {
    if (step.kind === 'sync') await syncOnce(machines[step.side], kb, step.cut);
    else await ledger.edit(clients[step.side], kb, step);
  }
  for (const side of [0, 1, 0]) await syncOnce(machines[side], kb);
  expect(await syncOnce(machines[1], kb)).toBe(0);

  const [one, two, onHub] = await Promise.all(clients.map((client) => client.contents(kb)));
  expect(one).toEqual(onHub);
  expect(two).toEqual(onHub);
  ledger.check(onHub);
  const live = onHub.filter(({ deleted_at, superseded_by }) => !deleted_at && !superseded_by).map(({ id }) => id);
  for (const client of clients)
    expect((await client.find('fact number', { kb, limit: 50 })).map(({ id }) => id).toSorted()).toEqual(
      live.toSorted(),
    );
}

test('any edits and syncs, cut off at any request to either hub, end in one state with nothing lost', async () => {
  const CUT = new Error('cut');
  async function syncOnce(machine, kb, cut) {
    let requests = 0;
    const sideOf = (client) => {
      async function call(name, input) {
        const { method, path } = ROUTES[name];
        const query = method === 'GET' ? `?kb=${kb}&limit=5&cursor=${input.cursor ?? ''}` : '';
        const isCut = cut && method === 'POST' && requests++ >= cut.at % 5;
        if (isCut && !cut.loseReply) throw CUT;
        const reply = await client.call(method, path.slice('/api'.length) + query, query ? undefined : input);
        if (isCut) throw CUT;
        return reply;
      }
      return new Side({ call }, kb, kb, '');
    };
    const options = { mayPush: true, isShared: false, onlyThisRepo: false, dryRun: false, onProgress() {} };
    try {
      const { effects, failures } = await new Reconciler({ local: sideOf(machine), hub: sideOf(hub) }, options).run();
      expect([...failures.values()]).toEqual([]);
      return effects.local.size + effects.hub.size;
    } catch (error) {
      if (error !== CUT) throw error;
    }
  }
  await holdsSlowly(12, steps(30, 3), (script) => play(script, syncOnce));
});

test('the same holds through the command, with the connection lost on the way', async () => {
  const proxy = await mockServer(hangUp);
  async function syncOnce({ user }, kb, cut) {
    let requests = 0;
    proxy.handle = (request, response) => {
      const isCut = cut && request.url.includes('/sync/') && requests++ >= cut.at % 3;
      (isCut && !cut.loseReply ? hangUp : passTo(hub.url, { loseReply: isCut }))(request, response);
    };
    const reply = JSON.parse((await user.run(syncArgs({ ...hub, url: proxy.url }, '--kb', kb, '--json'))).stdout);
    if (cut && reply.error?.code === 'server_unreachable') return undefined;
    expect(reply).toMatchObject({ ok: true });
    const [{ pushed, pulled }] = reply.knowledge_bases;
    return [...Object.values(pushed), ...Object.values(pulled)].reduce((sum, count) => sum + count);
  }
  await holdsSlowly(1, steps(40, 1), (script) => play(script, syncOnce));
});
