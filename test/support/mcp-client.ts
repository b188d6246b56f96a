import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';

/** The official client, on this user's `memhub mcp`. Given `argv`, the client starts that program itself. */
export async function connect(user, { argv, cwd = user.cwd } = {}) {
  const client = new Client({ name: 'test-client', version: '1.0.0' });
  await client.connect(
    argv
      ? new StdioClientTransport({ command: argv[0], args: argv.slice(1), cwd, env: user.env })
      : transportTo(user.begin(['mcp'], { input: null, cwd })),
  );
  onTestFinished(() => client.close());
  const call = async (name, input = {}) =>
    JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);
  return { client, call };
}

/** MCP's stdio transport, for a server that has already started: one JSON message a line. */
function transportTo(server) {
  return {
    async start() {
      createInterface(server.stdout).on('line', (line) => this.onmessage(JSON.parse(line)));
      void server.done.then(() => this.onclose?.());
    },
    send: async (message) => void server.stdin.write(`${JSON.stringify(message)}\n`),
    close: async () => void (server.stdin.end(), await server.done),
  };
}
