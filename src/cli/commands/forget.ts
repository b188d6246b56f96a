import { forgetFile } from '../../client/git-kb/forget.ts';
import { SLOW } from '../../client/hub-client.ts';
import { purgingHome } from '../../client/purge-home.ts';
import type { ForgottenMemory } from '../../protocol/memories.ts';
import { defineCommand } from '../command.ts';
import { addressText, backupWarnings } from '../text/memories.ts';
import { MEMORY_REFS } from '../options.ts';
import { filesFirst, refsIn, several, severalText } from '../several.ts';
import { indented, lines, MARKS } from '../style.ts';

export const command = defineCommand({
  purpose: 'Take memories out of search and recall. `memhub restore` brings one back, unless it was purged.',
  args: {
    ...MEMORY_REFS,
    purge: { type: 'boolean', description: 'Erase every version from disk, with its traces in backups and logs' },
  },
  takesWords: true,
  examples: [
    'memhub forget project://checkout/refund-webhooks',
    'memhub forget memory://old-note memory://older-note --purge',
  ],
  async run({ args: { uri, scope, kb, all, purge }, confirm, workspace, drainedWorkspace }) {
    const refs = refsIn(uri);
    if (purge)
      await confirm(`Erase ${refs.join(', ')} and all of ${refs.length > 1 ? 'their' : 'its'} versions for good?`);
    const here = await workspace();
    const files = await filesFirst(refs, (ref) => forgetFile(here, { ref, scope, kb, purge }));
    if (files.rest.length === 0) return refs.length === 1 ? files.items[0]! : several(files.items, files.failures);
    const { hub, place } = await drainedWorkspace();
    const request = { scope, kb, all, purge, ...place };
    if (refs.length === 1)
      return purgingHome(hub, (asked) =>
        hub.call('forgetMemory', { ref: refs[0], ...request, ...asked }, purge ? SLOW : {}),
      );
    const { items, failures, backups } = await purgingHome(hub, (asked) =>
      hub.call('forgetMemories', { refs: files.rest, ...request, ...asked }, SLOW),
    );
    return { ...several([...files.items, ...items], [...files.failures, ...failures]), backups };
  },
  text: (result) =>
    lines(
      'items' in result ? severalText(result, forgottenText) : forgottenText(result),
      ...('backups' in result ? backupWarnings(result) : []),
    ),
});

function forgottenText(memory: ForgottenMemory): string {
  return lines(
    memory.status === 'purged'
      ? `${MARKS.ok} Erased ${addressText(memory)}`
      : `${MARKS.ok} Forgot ${addressText(memory)}. \`memhub restore\` brings it back.`,
    ...(memory.notes ?? []).map((note) => indented(note)),
  );
}
