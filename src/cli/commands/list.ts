import { ageOf } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { scopeText } from '../text/memories.ts';
import { ALL, KB, PAGING, SCOPE, TAG_FILTER } from '../options.ts';
import { wholeNumber } from '../parse.ts';
import { accent, dim, lines } from '../style.ts';

export const command = defineCommand({
  purpose: 'List global memories and those of this repository and branch, newest first.',
  args: {
    ...PAGING,
    scope: { ...SCOPE.scope, description: 'Only this scope' },
    deleted: { type: 'boolean', description: 'List forgotten memories instead' },
    ...TAG_FILTER,
    ...KB,
    ...ALL,
  },
  examples: ['memhub list', 'memhub list --all --tag ops'],
  async run({ args: { limit, cursor, scope, deleted, kb, all }, list, drainedWorkspace }) {
    const request = { limit: wholeNumber(limit, 'limit'), cursor, scope, deleted, tags: list('tag'), kb, all };
    const { hub, place } = await drainedWorkspace();
    return hub.call('listMemories', { ...request, ...place });
  },
  text({ items, next_cursor }) {
    if (items.length === 0) return 'No memories here. (--all also lists other repositories and branches.)';
    const rows = items.map(
      (memory) =>
        `${accent(memory.uri)} ${dim(`(${scopeText(memory)}, ${ageOf(memory.updated_at)}${memory.superseded_by ? ', superseded' : ''})`)}\n  ${memory.title}`,
    );
    return lines(...rows, next_cursor && dim(`\nFor more, add --cursor ${next_cursor}`));
  },
});
