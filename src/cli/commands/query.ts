import { SLOW } from '../../client/hub-client.ts';
import { defineCommand } from '../command.ts';
import { answerText } from '../text/knowledge.ts';
import { ALL, KB, TAG_FILTER } from '../options.ts';

export const command = defineCommand({
  purpose:
    "Answer a question from memory, with sources: in memory's own sentences or, if a chat model is set, in the model's.",
  args: {
    question: { type: 'positional', required: true, description: 'In English or Chinese' },
    ...TAG_FILTER,
    ...KB,
    ...ALL,
  },
  takesWords: true,
  examples: ['memhub query "why do refund webhooks need a key?"'],
  async run({ args: { question, kb, all }, list, drainedWorkspace }) {
    const { hub, place } = await drainedWorkspace();
    return hub.call('query', { question, tags: list('tag'), kb, all, ...place }, SLOW);
  },
  text: answerText,
});
