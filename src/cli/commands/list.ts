import { memoryFileWarnings } from '../../client/git-kb/files.ts';
import type { Workspace } from '../../client/workspace.ts';
import { ageOf } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { scopeText } from '../text/memories.ts';
import { ALL, KB, PAGING, SCOPE, TAG_FILTER } from '../options.ts';
import { wholeNumber } from '../parse.ts';
import { accent, dim, lines } from '../style.ts';
import { messages } from '../terminal.ts';

export const command = defineCommand({
  purpose: 'List global memories and those of this repository and branch, newest first.',
  args: {
    ...PAGING,
    scope: { ...SCOPE.scope, description: 'Only this scope' },
    deleted: { type: 'boolean', description: 'List forgotten memories instead' },
    stale: {
      type: 'boolean',
      description: 'Check this checkout, and list those whose file or symbol is gone or has moved',
    },
    pinned: { type: 'boolean', description: 'Only pinned notes' },
    ...TAG_FILTER,
    ...KB,
    ...ALL,
  },
  examples: ['memhub list', 'memhub list --all --tag ops', 'memhub list --stale'],
  async run({ args: { limit, cursor, scope, deleted, stale, pinned, kb, all }, list, drainedWorkspace }) {
    const request = {
      limit: wholeNumber(limit, 'limit'),
      cursor,
      scope,
      deleted,
      stale,
      pinned,
      tags: list('tag'),
      kb,
      all,
    };
    const workspace = await drainedWorkspace();
    const { hub, place } = workspace;
    if (!cursor) for (const warning of memoryFileWarnings(workspace)) messages.warn(warning);
    if (stale && !cursor) await check(workspace);
    return hub.call('listMemories', { ...request, ...place });
  },
  text({ items, next_cursor }) {
    if (items.length === 0) return 'No such memories here. (--all also lists other repositories and branches.)';
    const rows = items.map(
      (memory) =>
        `${accent(memory.uri)} ${dim(`(${scopeText(memory)}, ${ageOf(memory.updated_at)}${memory.superseded_by ? ', superseded' : ''})`)}\n  ${memory.title}`,
    );
    return lines(...rows, next_cursor && dim(`\nFor more, add --cursor ${next_cursor}`));
  },
});

async function check(workspace: Workspace): Promise<void> {
  const { checkCheckout } = await import('../../client/checkout/check.ts');
  if (!(await checkCheckout(workspace)).hasHistory)
    messages.warn('No notes were checked: that needs the program git, and a repository with a commit.');
}
