import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';

/** The official client, on this user's MCP server. */
export async function connect(user, { argv = [...user.command, 'mcp'], cwd = user.cwd } = {}) {
  const [command, ...args] = argv;
  const client = new Client({ name: 'test-client', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command, args, cwd, env: user.env }));
  onTestFinished(() => client.close());
  const call = async (name, input = {}) =>
    JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);
  return { client, call };
}
