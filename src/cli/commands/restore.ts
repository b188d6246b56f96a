import { restoreFile } from '../../client/git-kb/forget.ts';
import { describeError } from '../../protocol/errors.ts';
import type { SavedMemory } from '../../protocol/memories.ts';
import { defineCommand } from '../command.ts';
import { MEMORY_REFS } from '../options.ts';
import { usageError, wholeNumber } from '../parse.ts';
import { filesFirst, refsIn, several, severalText } from '../several.ts';
import { accent, indented, lines, MARKS } from '../style.ts';

export const command = defineCommand({
  purpose:
    'Bring back forgotten or superseded memories, or an earlier version of one. For a note that a newer one seems to replace or repeat, say that both hold.',
  args: { ...MEMORY_REFS, version: { type: 'string', valueHint: 'N', description: 'Make this version the newest' } },
  takesWords: true,
  examples: ['memhub restore project://checkout/refund-webhooks', 'memhub restore preferences://user --version 2'],
  async run({ args: { uri, scope, kb, all, version }, workspace, drainedWorkspace }) {
    const refs = refsIn(uri);
    if (version && refs.length > 1) throw usageError('--version is for one memory.', 'Restore each by itself.');
    const request = { scope, kb, all, version: wholeNumber(version, 'version') };
    const here = await workspace();
    const { items, failures, rest } = await filesFirst(refs, (ref) => restoreFile(here, { ref, ...request }));
    if (rest.length === 0) return refs.length === 1 ? items[0]! : several(items, failures);
    const { hub, place } = await drainedWorkspace();
    const restore = (ref: string): Promise<SavedMemory> => hub.call('restoreMemory', { ref, ...request, ...place });
    if (refs.length === 1) return restore(refs[0]);
    for (const ref of rest)
      await restore(ref).then(
        (memory) => items.push(memory),
        (error) => failures.push({ ref, ...describeError(error) }),
      );
    return several(items, failures);
  },
  text: (result) => ('items' in result ? severalText(result, restoredText) : restoredText(result)),
});

function restoredText({ status, uri, version, git_file, notes = [] }: SavedMemory): string {
  if (status === 'unchanged') return `${accent(uri)} is unchanged: there is nothing to restore.`;
  return lines(
    `${MARKS.ok} Restored ${accent(uri)}${git_file ? '' : ` as version ${version}`}`,
    ...notes.map((note) => indented(note)),
  );
}
