import { searchHistory } from '../../client/history.ts';
import { SLOW } from '../../client/hub-client.ts';
import { counted } from '../../protocol/text.ts';
import { defineCommand, type Group } from '../command.ts';
import { wholeNumber } from '../parse.ts';
import { dim, lines, MARKS } from '../style.ts';
import { periodText, sessionHitText, sessionText } from '../text/history.ts';
import { backupWarnings } from '../text/memories.ts';

const SESSION = {
  id: { type: 'positional', required: true, description: "The session's id, or its start" },
  agent: { type: 'string', valueHint: 'NAME', description: 'Whose session it is, if two agents have that id' },
} as const;
const SHOWN_CHARS = 1_000_000;

const search = defineCommand({
  purpose: "Search this repository's past sessions, of every agent, or list the latest.",
  args: {
    query: { type: 'positional', required: false, description: 'Any words, a day such as "last Tuesday", or a file' },
    when: {
      type: 'string',
      valueHint: 'DAY',
      description: 'Only this day or period, such as yesterday or "last week"',
    },
    file: { type: 'string', valueHint: 'PATH', description: 'Only sessions that touched this file or folder' },
    agent: { type: 'string', valueHint: 'NAME', description: "Only this agent's sessions" },
    limit: { type: 'string', valueHint: 'N', description: 'At most this many, up to 100 (default: 10)' },
    all: { type: 'boolean', description: 'Look in every project' },
  },
  takesWords: true,
  examples: [
    'memhub history why did we drop the retry queue',
    'memhub history last Tuesday',
    'memhub history --file src/billing --agent codex',
  ],
  async run({ args: { query, when, file, agent, limit, all }, drainedWorkspace }) {
    const workspace = await drainedWorkspace();
    const request = { query, when, file, agent: await agentId(agent), all, limit: wholeNumber(limit, 'limit') };
    const found = await searchHistory(workspace, request);
    return {
      ...found,
      stored: found.results.length > 0 ? undefined : await workspace.hub.call('summariseHistory', workspace.place),
    };
  },
  text({ results, period, stored }) {
    if (stored?.sessions === 0)
      return 'No past session is stored. `memhub connector sync sessions` reads them, and `memhub connector list` says if that is on.';
    const elsewhere = stored && stored.sessions - stored.sessions_here;
    return lines(
      period && dim(`${periodText(period)}\n`),
      results.map(sessionHitText).join('\n\n') ||
        `Nothing found.${elsewhere ? ` --all also looks in ${counted(elsewhere, 'session')} of other projects.` : ''}`,
    );
  },
});

const show = defineCommand({
  purpose: 'Read what is kept of a past session.',
  args: { ...SESSION, from: { type: 'string', valueHint: 'TURN', description: 'Start at this turn (default: 1)' } },
  examples: ['memhub history show 42401d2e'],
  async run({ args: { id, agent, from }, drainedWorkspace }) {
    const request = { session_id: id, agent: await agentId(agent), from_turn: (wholeNumber(from, 'from') ?? 1) - 1 };
    return (await drainedWorkspace()).hub.call('readPastSession', { ...request, max_chars: SHOWN_CHARS });
  },
  text: sessionText,
});

const forget = defineCommand({
  purpose: "Erase a past session from memhub and its backups, and keep it out. The agent's own transcript stays.",
  args: SESSION,
  examples: ['memhub history forget 42401d2e --yes'],
  async run({ args: { id, agent }, confirm, drainedWorkspace }) {
    const { hub } = await drainedWorkspace();
    const found = await hub.call('readPastSession', { session_id: id, agent: await agentId(agent), max_chars: 1000 });
    await confirm(`Erase the session "${found.title}" for good?`);
    return hub.call('forgetPastSession', { session_id: found.session_id, agent: found.agent }, SLOW);
  },
  text: (session) =>
    lines(`${MARKS.ok} Erased the session ${session.session_id}. No sync brings it back.`, ...backupWarnings(session)),
});

export const command: Group = {
  purpose: "Search your agents' past sessions. Words that name no subcommand are the query.",
  commands: { search, show, forget },
  defaultCommand: 'search',
};

async function agentId(typed?: string): Promise<string | undefined> {
  return typed && ((await import('../../agents/hosts/index.ts')).findHost(typed)?.id ?? typed);
}
