import { defineCommand } from '../command.ts';
import { MEMORY_REF } from '../options.ts';
import { wholeNumber } from '../parse.ts';
import { accent, indented, lines, MARKS } from '../style.ts';

export const command = defineCommand({
  purpose:
    'Bring back a forgotten or superseded memory, or an earlier version of one. For a note that a newer one seems to replace or repeat, say that both hold.',
  args: { ...MEMORY_REF, version: { type: 'string', valueHint: 'N', description: 'Make this version the newest' } },
  examples: ['memhub restore project://checkout/refund-webhooks', 'memhub restore preferences://user --version 2'],
  async run({ args: { uri: ref, scope, kb, all, version }, drainedWorkspace }) {
    const request = { ref, scope, kb, all, version: wholeNumber(version, 'version') };
    const { hub, place } = await drainedWorkspace();
    return hub.call('restoreMemory', { ...request, ...place });
  },
  text: ({ status, uri, version, notes = [] }) =>
    status === 'unchanged'
      ? `${accent(uri)} is unchanged: there is nothing to restore.`
      : lines(`${MARKS.ok} Restored ${accent(uri)} as version ${version}`, ...notes.map((note) => indented(note))),
});
