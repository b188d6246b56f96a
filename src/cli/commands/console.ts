import { openBrowser } from '../../system/browser.ts';
import { defineCommand } from '../command.ts';
import { accent, dim, lines } from '../style.ts';

export const command = defineCommand({
  purpose: 'Open the web console, signed in.',
  args: { print: { type: 'boolean', description: 'Only print the link' } },
  examples: ['memhub console', 'memhub console --print'],
  async run({ args, caller, json, workspace }) {
    const { hub } = await workspace();
    const link = await hub.call('createConsoleLink', {});
    // The link works only once, so it is not opened when a script asked for it.
    return { ...link, opened: !args.print && !json && openBrowser(link.url, caller.env) };
  },
  text: ({ url, opened }) =>
    lines(
      opened ? 'The console is opening in your browser. If it does not, go to:' : 'Open this in your browser:',
      `  ${accent(url)}`,
      dim('The link signs you in once, within 5 minutes.'),
    ),
});
