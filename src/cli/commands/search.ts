import { defineCommand } from '../command.ts';
import { hitText } from '../memory-text.ts';
import { ALL, KB, TAG_FILTER } from '../options.ts';
import { wholeNumber } from '../parse.ts';

export const command = defineCommand({
  purpose: 'Search global memories and those of this repository and branch.',
  args: {
    query: { type: 'positional', required: true, description: 'Any words; there is no query syntax' },
    limit: { type: 'string', valueHint: 'N', description: 'At most this many results, up to 100 (default: 10)' },
    ...TAG_FILTER,
    ...KB,
    ...ALL,
  },
  takesWords: true,
  examples: ['memhub search refund webhooks', 'memhub search 退款 --all'],
  async run({ args: { query, limit, kb, all }, list, upToDate }) {
    const request = { query, limit: wholeNumber(limit, 'limit'), tags: list('tag'), kb, all };
    const { hub, place } = await upToDate();
    return hub.call('search', { ...request, ...place });
  },
  text: ({ results }) =>
    results.map(hitText).join('\n') || 'Nothing found. (--all also looks in other repositories and branches.)',
});
