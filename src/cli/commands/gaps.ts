import { SLOW } from '../../client/hub-client.ts';
import { defineCommand } from '../command.ts';
import { gapsText } from '../text/knowledge.ts';
import { LISTING } from '../options.ts';
import { wholeNumber } from '../parse.ts';

export const command = defineCommand({
  purpose: 'List the searches and questions that found nothing, and that memory still cannot answer.',
  args: LISTING,
  examples: ['memhub gaps'],
  async run({ args: { limit, kb, all }, drainedWorkspace }) {
    const request = { limit: wholeNumber(limit, 'limit'), kb, all };
    const { hub, place } = await drainedWorkspace();
    return hub.call('listGaps', { ...request, ...place }, SLOW);
  },
  text: ({ items }) => gapsText(items) || 'No gaps: memory can answer all that was searched for or asked.',
});
