import { SLOW } from '../../client/hub-client.ts';
import { defineCommand } from '../command.ts';
import { hitText } from '../text/memories.ts';
import { ALL, KB, TAG_FILTER } from '../options.ts';
import { wholeNumber } from '../parse.ts';
import { dim, lines } from '../style.ts';

export const command = defineCommand({
  purpose: 'Search global memories and those of this repository and branch.',
  args: {
    query: { type: 'positional', required: true, description: 'Any words; there is no query syntax' },
    limit: { type: 'string', valueHint: 'N', description: 'At most this many results, up to 1000 (default: 10)' },
    hybrid: { type: 'boolean', description: 'Also match by meaning or, with no embedding model, by shared entities' },
    rerank: { type: 'boolean', description: 'Have the chat model order the results' },
    ...TAG_FILTER,
    ...KB,
    ...ALL,
  },
  takesWords: true,
  examples: ['memhub search refund webhooks', 'memhub search 退款 --all'],
  async run({ args: { query, limit, kb, all, hybrid, rerank }, list, drainedWorkspace }) {
    const request = { query, limit: wholeNumber(limit, 'limit'), tags: list('tag'), kb, all, hybrid, rerank };
    const { hub, place } = await drainedWorkspace();
    return hub.call('search', { ...request, ...place }, hybrid || rerank ? SLOW : {});
  },
  text: ({ results, notice }) =>
    lines(
      results.map(hitText).join('\n') || 'Nothing found. (--all also looks in other repositories and branches.)',
      notice && dim(`\n${notice}`),
    ),
});
