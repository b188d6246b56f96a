import assert from 'node:assert/strict';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUNDLE } from '../../support/scratch-user.mjs';
import { inTurns, median, ms, report, times } from '../measure.mjs';
import { emptyNode, installedUser, residentMb } from './user.mjs';

const ROUNDS = 40;
const CALLS = 20;
const HELLO = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };

/** Resolves when it has listed its tools. */
async function startMcp(user) {
  const server = user.start([user.launcher, 'mcp'], { input: null });
  const replies = createInterface({ input: server.stdout });
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  async function ask(method, params) {
    send({ id: 1, method, params });
    const [reply] = await once(replies, 'line');
    const { result } = JSON.parse(reply);
    assert.ok(result && !result.isError, reply);
  }
  await ask('initialize', HELLO);
  send({ method: 'notifications/initialized' });
  await ask('tools/list');
  return { server, call: (name, input) => ask('tools/call', { name, arguments: input }) };
}

async function benchMcpMemory(user) {
  const empty = user.start(['node', '-e', 'setInterval(() => {}, 1e6)']);
  const { server, call } = await startMcp(user);
  async function read(moment) {
    await sleep(1000);
    const more = (await residentMb(user, server.pid)) - (await residentMb(user, empty.pid));
    report(`the MCP server, ${moment}`, `${more.toFixed(1)} MB over an empty Node`);
  }
  await read('once started');
  for (let number = 0; number < CALLS; number++)
    await (number % 2 ? call('search', { query: 'port' }) : call('memorize', { text: `Port ${number} is taken.` }));
  await read(`after ${CALLS} calls`);
  await sleep(20_000);
  await read('20 s later');
  for (const child of [server, empty]) child.kill('SIGKILL');
}

export async function benchStart() {
  const user = await installedUser();
  try {
    await user.json(['memorize', 'The staging database is on port 6543.']);
    // The first run of a command fills the code cache.
    const first = await startMcp(user);
    await first.call('status', {});
    await first.server.stdin.end();
    await first.server.done;
    const { node, ...commands } = await inTurns(ROUNDS, {
      node: () => emptyNode(user),
      '--help': () => user.run(['--help']),
      'the MCP server lists its tools': async () => (await startMcp(user)).server.kill('SIGKILL'),
      search: () => user.run(['search', 'staging']),
    });
    report('an empty Node', ms(median(node)));
    for (const [name, each] of Object.entries(commands))
      report(name, ms(median(each)), times(median(each), median(node), 'Node'));
    await benchMcpMemory(user);
    report('the single file', `${(statSync(BUNDLE).size / 1e6).toFixed(2)} MB`);
  } finally {
    await user.close();
  }
}
