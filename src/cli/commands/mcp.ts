import { existsSync } from 'node:fs';
import { resolveUserPath } from '../../client/paths.ts';
import { serveMcp } from '../../mcp/server.ts';
import { defineCommand } from '../command.ts';

export const command = defineCommand({
  purpose:
    'Serve the memory tools over MCP, on standard input and output. Agents start this; `memhub install` registers it.',
  args: {
    cwd: { type: 'string', valueHint: 'DIR', description: 'The project, for an agent that starts servers elsewhere' },
  },
  examples: ['memhub mcp'],
  run({ args, caller }) {
    // In a window with no folder open, Cursor passes its placeholder as it is.
    const folder = args.cwd && resolveUserPath(args.cwd);
    return serveMcp(folder && existsSync(folder) ? { ...caller, cwd: folder } : caller);
  },
  text: () => '',
});
