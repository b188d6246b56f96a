import { SLOW } from '../../client/hub-client.ts';
import { defineCommand } from '../command.ts';
import { LISTING } from '../options.ts';
import { wholeNumber } from '../parse.ts';
import { columns, dim, lines } from '../style.ts';

export const command = defineCommand({
  purpose: 'List the subjects that three or more memories are about.',
  args: LISTING,
  examples: ['memhub topics', 'memhub topics --all --limit 30'],
  async run({ args: { limit, kb, all }, drainedWorkspace }) {
    const request = { limit: wholeNumber(limit, 'limit'), kb, all };
    const { hub, place } = await drainedWorkspace();
    return hub.call('listTopics', { ...request, ...place }, SLOW);
  },
  text: ({ items }) =>
    items.length === 0
      ? 'No subject has three memories yet.'
      : lines(
          columns(items.map(({ name, memories }) => [name, dim(`${memories} memories`)])),
          dim('\n`memhub synthesize TOPIC` gathers what is known about one.'),
        ),
});
