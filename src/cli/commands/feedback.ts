import { defineCommand } from '../command.ts';
import { MEMORY_REF } from '../options.ts';
import { oneOf } from '../parse.ts';
import { accent, dim, MARKS } from '../style.ts';

export const command = defineCommand({
  purpose: 'Move a memory up or down in your search and recall. At most three votes count in each direction.',
  args: { ...MEMORY_REF, signal: { type: 'positional', required: true, description: 'positive or negative' } },
  examples: ['memhub feedback project://checkout/refund-webhooks positive'],
  async run({ args: { uri: ref, signal, scope, kb, all }, drainedWorkspace }) {
    const request = { ref, signal: oneOf(signal, ['positive', 'negative'], 'Feedback'), scope, kb, all };
    const { hub, place } = await drainedWorkspace();
    return hub.call('giveFeedback', { ...request, ...place });
  },
  text: ({ uri, votes, weight }) =>
    `${MARKS.ok} ${accent(uri)} now has ${votes > 0 ? '+' : ''}${votes} ${dim(`(its relevance is multiplied by ${weight})`)}`,
});
