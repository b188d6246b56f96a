import { SLOW } from '../../client/hub-client.ts';
import { defineCommand } from '../command.ts';
import { answerText } from '../text/knowledge.ts';
import { ALL, KB, TAG_FILTER } from '../options.ts';

export const command = defineCommand({
  purpose: 'Gather what memory knows about a topic, with sources. A chat model, if one is set, writes it up.',
  args: {
    topic: { type: 'positional', required: true, description: 'A few words; `memhub topics` suggests some' },
    ...TAG_FILTER,
    ...KB,
    ...ALL,
  },
  takesWords: true,
  examples: ['memhub synthesize refund webhooks', 'memhub synthesize deployment | memhub archive -t Deployment'],
  async run({ args: { topic, kb, all }, list, drainedWorkspace }) {
    const { hub, place } = await drainedWorkspace();
    return hub.call('synthesize', { topic, tags: list('tag'), kb, all, ...place }, SLOW);
  },
  text: answerText,
});
