import { existsSync } from 'node:fs';
import { resolveUserPath } from '../../client/paths.ts';
import { serveFront } from '../../mcp/front.ts';
import { newSession, SESSION_VARIABLE } from '../../mcp/session.ts';
import { defineCommand } from '../command.ts';

export const command = defineCommand({
  purpose:
    'Serve the memory tools over MCP, on standard input and output. Agents start this; `memhub install` registers it.',
  args: {
    cwd: { type: 'string', valueHint: 'DIR', description: 'The project, for an agent that starts servers elsewhere' },
  },
  examples: ['memhub mcp'],
  runInstead(args, words) {
    if (process.env[SESSION_VARIABLE]) return undefined;
    // In a window with no folder open, Cursor passes its placeholder as it is.
    const folder = args.cwd && resolveUserPath(args.cwd);
    return serveFront(newSession(folder && existsSync(folder) ? folder : process.cwd()), ['mcp', ...words]);
  },
  async run({ caller }) {
    const { serveMcp } = await import('../../mcp/server.ts');
    return serveMcp({ ...caller, ...JSON.parse(process.env[SESSION_VARIABLE]!) });
  },
  text: () => '',
});
