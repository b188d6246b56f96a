import { drain, REJECTED_FOLDER } from '../../client/outbox.ts';
import { displayPath } from '../../client/paths.ts';
import { counted } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { lines, MARKS } from '../style.ts';

export const command = defineCommand({
  purpose: 'Send the writes that were made while the hub was out of reach. The Runtime and the next command also do.',
  args: {},
  examples: ['memhub drain'],
  async run({ workspace }) {
    const result = await drain((await workspace()).hub);
    return { ok: result.remaining + result.failed === 0, ...result };
  },
  text: ({ ok, sent, failed, remaining, skipped, error }) =>
    lines(
      `${ok ? MARKS.ok : MARKS.fail} ${counted(sent, 'write')} sent.`,
      remaining > 0 && `  ${remaining} still waiting. ${error?.message}`,
      failed > 0 && `  ${failed} refused by the hub, and kept in ${displayPath(REJECTED_FOLDER)}.`,
      skipped > 0 && `  ${skipped} waiting for another hub or key; run this again with that one.`,
    ),
});
