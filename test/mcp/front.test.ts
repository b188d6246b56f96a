// The small process that a host keeps, and the server that it starts for calls.
import { expect, test } from 'vitest';
import { connect } from '../support/mcp-client.ts';
import { eventually, newUser } from '../support/user.ts';

const SERVER = /--optimize-for-size .* mcp/;
const serversOf = (user) => user.processes().filter((command) => SERVER.test(command));

test.runIf(process.platform === 'linux')(
  'a session outlives its server, and one that calls nothing has none',
  async () => {
    const user = newUser({ spawn: true });
    const first = await connect(user);
    const tools = await first.client.listTools();
    const { uri } = await first.call('memorize', { text: 'The zeppelin docks at noon.' });
    expect(serversOf(user)).toHaveLength(1);
    user.signal('SIGKILL', SERVER);
    await eventually(() => expect(serversOf(user)).toEqual([]));

    const second = await connect(user);
    expect(await second.client.listTools()).toEqual(tools);
    expect(serversOf(user)).toEqual([]);
    expect((await first.call('search', { query: 'zeppelin' })).results).toMatchObject([{ uri }]);
  },
);
