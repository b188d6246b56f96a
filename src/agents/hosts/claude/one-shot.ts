import { sum } from 'es-toolkit';
import { parseJson } from '../../../system/json.ts';
import type { OneShot } from '../../host.ts';

interface Result {
  type: string;
  subtype: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
  usage?: Record<string, number>;
}

const COUNTS = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens', 'output_tokens'];
/** Even with no tools, Claude Code attaches the file that an @ names. It reads the full-width sign as text. */
const WIDE_AT = '＠';

export const oneShot: OneShot = {
  // --safe-mode drops hooks, MCP servers, plugins and CLAUDE.md. --bare would drop the login too.
  args: ({ role }) => [
    ...'--print --safe-mode --strict-mcp-config --no-session-persistence --output-format json --tools='.split(' '),
    '--system-prompt',
    role,
  ],
  sessionVariables: /^CLAUDECODE$|^CLAUDE_CODE_(ENTRYPOINT|SESSION|SSE_PORT|CHILD)/,
  escape: (prompt) => prompt.replaceAll('@', WIDE_AT),
  read(stdout) {
    // With `verbose` in the user's settings, it prints a list of every event.
    const events = [parseJson(stdout)].flat() as (Result | undefined)[];
    const last = events.findLast((event) => event?.type === 'result');
    if (!last) return undefined;
    if (last.is_error) return { failure: last.result || last.errors?.join(' ') || last.subtype };
    const tokens = sum(COUNTS.map((name) => last.usage?.[name] ?? 0));
    return { text: (last.result ?? '').replaceAll(WIDE_AT, '@'), tokens };
  },
};
