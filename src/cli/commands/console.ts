import { openBrowser } from '../../system/browser.ts';
import { defineCommand } from '../command.ts';
import { usageError } from '../parse.ts';
import { accent, dim, lines } from '../style.ts';

/** Short, since this machine's console must open with the team's hub away. */
const TEAM_LINK_MS = 1500;

export const command = defineCommand({
  purpose: 'Open the web console, signed in.',
  args: {
    print: { type: 'boolean', description: 'Only print the link' },
    team: { type: 'boolean', description: "Open your team's, which has its users, keys, sharing and tasks" },
  },
  examples: ['memhub console', 'memhub console --print', 'memhub console --team'],
  async run({ args, caller, json, workspace }) {
    const { hub, teamHub, accountHub } = await workspace();
    if (args.team && accountHub.target.kind === 'local')
      throw usageError('This machine follows no team.', 'Join one with `memhub setup --team URL`.');
    const link = await (args.team ? accountHub : hub).call('createConsoleLink', {});
    // The link works only once, so it is not opened when a script asked for it.
    const opened = !args.print && !json && openBrowser(link.url, caller.env);
    const other = args.team ? undefined : teamHub?.call('createConsoleLink', {}, { timeoutMs: TEAM_LINK_MS });
    return { ...link, opened, team_url: (await other?.catch(() => undefined))?.url };
  },
  text: ({ url, opened, team_url }) =>
    lines(
      opened ? 'The console is opening in your browser. If it does not, go to:' : 'Open this in your browser:',
      `  ${accent(url)}`,
      team_url && `Your team's console has its users, keys, sharing and tasks:\n  ${accent(team_url)}`,
      dim(`${team_url ? 'Each' : 'The'} link signs you in once, within 5 minutes.`),
    ),
});
