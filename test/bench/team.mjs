// A team on PostgreSQL, on loopback: writes, the spread of a new note, the idle load, a restart and a newcomer.
// usage: npm run bench:team -- [--members 200] [--memories 100000] [--real 3] [--text SET_FOLDER]
import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { chunk, mapValues, once, range } from 'es-toolkit';
import { PG_CTL } from '../support/postgres-cluster.mjs';
import { median, ms, report, seconds, timed } from './measure.mjs';
import { memoriesFrom, promptsAbout } from './speed/memories.mjs';
import { countingProxy, lightMembers, realMember, until } from './team/members.mjs';
import { cpuMsOf, startServer } from './team/server.mjs';

const option = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({
  options: { members: option('200'), memories: option('100000'), real: option('3'), text: option() },
});
const [MEMBERS, MEMORIES, REAL] = [values.members, values.memories, values.real].map(Number);
if (!(REAL >= 1 && MEMBERS > REAL && MEMORIES >= 100))
  throw new Error('Give at least 1 real member, more members than that, and at least 100 memories.');
if (!PG_CTL || process.platform !== 'linux') throw new Error('This needs Linux, with PostgreSQL installed.');

/** New notes go to the first, which is small, and is all that the real members read. */
const KBS = range(10).map((number) => `base${number}`);
const [WRITERS, WRITES, NOTES] = [8, 160, 7];
/** Two heartbeats of each member. */
const IDLE_MS = 30_000;

const texts = memoriesFrom(values.text, MEMORIES + 3 * WRITES + NOTES + 3);
for (const [at, each] of texts.entries()) each.repo = `example.com/team/service${at % 20}`;
const memories = texts.splice(0, MEMORIES);
const server = await startServer();
const opened = [];

const inParallel = (count, work) => Promise.all(range(count).map(work));
const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} KB`;
const spread = (times, unit) => [`median ${unit(median(times))}`, `slowest ${unit(Math.max(...times))}`];

async function fill() {
  const small = MEMORIES / 100;
  const batches = [
    ...chunk(memories.slice(0, small), 500).map((rows) => ({ kb: KBS[0], rows })),
    ...chunk(memories.slice(small), 500).map((rows, at) => ({ kb: KBS[1 + (at % (KBS.length - 1))], rows })),
  ];
  for (const name of KBS) await server.call('POST', '/knowledge-bases', { name, visibility: 'members' });
  await inParallel(3, async () => {
    while (batches.length > 0) await server.call('POST', '/import', batches.shift());
  });
  // As on a hub that has had them for a while.
  server.sql('delete from uncompared_passages');
  server.sql('vacuum analyze');
}

async function addAccounts() {
  const accounts = [];
  for (const number of range(MEMBERS + 1)) {
    const name = `${number < REAL ? 'real' : 'member'}${number}`;
    await server.call('POST', '/users', { name });
    accounts.push({ url: server.url, key: (await server.call('POST', '/keys', { user: name })).api_key });
  }
  server.sql(`insert into members (kb_id, user_id, role, created_at)
    select kb.id, users.id, 'writer', users.created_at from knowledge_bases kb, users
    where kb.visibility = 'members' and (users.name like 'member%' or users.name like 'real%' and kb.name = '${KBS[0]}')`);
  return accounts;
}

/** Each knowledge base's cursor, after all that it holds. */
async function currentCursors() {
  const cursors = {};
  for (const { id, visibility } of (await server.call('GET', '/knowledge-bases')).items) {
    if (visibility === 'private') continue;
    const { cursor } = await server.call('GET', `/sync/changes?kb=${id}`);
    cursors[id] = { hub: cursor.split(' ').slice(0, 2).join(' '), local: 'none' };
  }
  return cursors;
}

async function benchWrites(accounts) {
  for (const [round, bases] of [WRITERS, 1, WRITERS].entries()) {
    const drafts = texts.splice(0, WRITES);
    const writer = async (at) => {
      const [kb, { key }] = [KBS[1 + (at % bases)], accounts.at(-1 - (at % (MEMBERS - REAL)))];
      while (drafts.length > 0) await server.call('POST', '/memories', { ...drafts.pop(), kb }, key);
    };
    const before = server.cpuMs();
    const took = await timed(() => inParallel(WRITERS, writer));
    // The first only warms the hub up.
    if (round === 0) continue;
    const cpu = mapValues(server.cpuMs(), (after, name) => ms((after - before[name]) / WRITES));
    const rate = `${((1000 * WRITES) / took).toFixed(0)} a second`;
    report(
      `${WRITERS} writers, to ${bases} of the bases`,
      rate,
      `CPU for each: hub ${cpu.hub}`,
      `PostgreSQL ${cpu.postgres}`,
    );
  }
}

/** From the save on the first real member's own hub until the last member has it. */
async function spreadNote([writer, ...readers], light) {
  const [uri, start] = [`note://${crypto.randomUUID()}`, Date.now()];
  const { text, ...fields } = texts.pop();
  await writer.save(text, { ...fields, uri, kb: KBS[0] });
  const arrivals = [light.allHave(uri), ...readers.map((reader) => until(() => reader.has(uri), 100))];
  return Math.max(...(await Promise.all(arrivals))) - start;
}

async function benchNotes(real, light, proxies) {
  const rounds = [];
  const counters = () => ({
    ...server.cpuMs(),
    members: cpuMsOf(light.pid),
    ...proxies.reader.bytes,
    written: proxies.writer.bytes.up + proxies.writer.bytes.down,
  });
  for (let round = 0; round < NOTES; round++) {
    const before = counters();
    const took = await spreadNote(real, light);
    await sleep(500);
    rounds.push({ took, ...mapValues(counters(), (after, name) => after - before[name]) });
  }
  const typical = (name) => median(rounds.map((round) => round[name]));
  const queries = await server.queriesDuring(() => spreadNote(real, light));
  report(
    `a new note reaches all ${MEMBERS}`,
    ...spread(
      rounds.map(({ took }) => took),
      seconds,
    ),
  );
  report(
    '  CPU for it',
    `hub ${ms(typical('hub'))}`,
    `PostgreSQL ${ms(typical('postgres'))}`,
    `light members ${ms(typical('members'))}`,
    `${queries} queries`,
  );
  report(
    '  bytes for it',
    `a reader gets ${kilobytes(typical('down'))} and sends ${kilobytes(typical('up'))}`,
    `the writer ${kilobytes(typical('written'))} in all`,
  );
}

async function benchIdle() {
  let cpu;
  const queries = await server.queriesDuring(async () => {
    const before = server.cpuMs();
    await sleep(IDLE_MS);
    cpu = mapValues(server.cpuMs(), (after, name) => `${((100 * (after - before[name])) / IDLE_MS).toFixed(1)}%`);
  });
  const { hub, postgres } = mapValues(server.megabytes(), (megabytes) => `${megabytes.toFixed(0)} MB`);
  report(
    'nothing changes',
    `hub ${cpu.hub} of a core`,
    `PostgreSQL ${cpu.postgres}`,
    `${((1000 * queries) / IDLE_MS).toFixed(0)} queries a second`,
  );
  report('  memory', `hub ${hub}`, `PostgreSQL ${postgres}`);
}

async function benchNewcomer(account, [writer], light) {
  const newcomer = await realMember();
  opened.push(newcomer.user);
  const proxy = await countingProxy(server.url);
  const cwd = await newcomer.user.repo('service0', `https://${memories[0].repo}.git`);
  const [prompts, hooks, start] = [promptsAbout(memories, 100), [], Date.now()];
  await newcomer.join({ ...account, url: proxy.url });
  const end = await until(async () => {
    hooks.push(await timed(() => newcomer.user.prompt(prompts[hooks.length % prompts.length], { cwd })));
    return newcomer.isInStep();
  }, 1000);
  const { items } = await newcomer.call('GET', '/knowledge-bases');
  const [held, shared] = [
    items.reduce((sum, kb) => sum + kb.memories, 0),
    Number(server.sql('select count(*) from memories')),
  ];
  if (held !== shared) throw new Error(`The newcomer has ${held} of ${shared} memories.`);
  report(`a newcomer's first sync, of ${held}`, seconds(end - start), `${(proxy.bytes.down / 1e6).toFixed(0)} MB`);
  report(`  ${hooks.length} prompt hooks meanwhile`, ...spread(hooks, ms));
  report('  a new note then reaches all, and them', seconds(await spreadNote([writer, newcomer], light)));
}

const close = once(() => Promise.all(opened.map((user) => user.close())).finally(server.close));
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => close().finally(() => process.exit(1)));

try {
  const began = Date.now();
  console.log(`${MEMBERS} members, ${REAL} of them real, and ${MEMORIES} memories in ${KBS.length} knowledge bases`);
  const load = loadavg()[0];
  await server.start();
  report('import', seconds(await timed(fill)));
  const [newcomer, ...accounts] = await addAccounts().then((all) => [all.pop(), ...all]);
  await currentCursors();
  await benchWrites(accounts);

  const proxies = { writer: await countingProxy(server.url), reader: await countingProxy(server.url) };
  [accounts[0].url, accounts[REAL].url] = [proxies.writer.url, proxies.reader.url];
  const real = [];
  for (const account of accounts.slice(0, REAL)) {
    const member = await realMember();
    opened.push(member.user);
    await member.join(account);
    await until(member.isInStep, 200);
    await member.call('POST', '/backfill', {});
    real.push(member);
  }
  const { version } = await server.call('GET', '/health');
  const light = await lightMembers(accounts.slice(REAL), await currentCursors(), version);
  opened.push(light.user);
  await light.allHave('in step');

  await benchNotes(real, light, proxies);
  await benchIdle();
  await server.stop();
  await server.start();
  report('a note reaches all, just after a restart', seconds(await spreadNote(real, light)));
  await benchNewcomer(newcomer, real, light);
  report('this run', seconds(Date.now() - began), `the machine's load before it ${load.toFixed(1)}`);
} finally {
  await close();
}
