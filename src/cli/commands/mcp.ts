import { serveMcp } from '../../mcp/server.ts';
import { defineCommand } from '../command.ts';

export const command = defineCommand({
  purpose:
    'Serve the memory tools over MCP, on standard input and output. Agents start this; `memhub install` registers it.',
  args: {},
  examples: ['memhub mcp'],
  run: ({ caller }) => serveMcp(caller),
  text: () => '',
});
