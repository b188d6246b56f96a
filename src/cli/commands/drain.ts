import { drain, rejectedWritesNote } from '../../client/outbox.ts';
import { counted } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { lines, MARKS } from '../style.ts';

export const command = defineCommand({
  purpose:
    'Send the writes that were queued while the hub was unreachable. The Runtime and the next command also send them.',
  args: {},
  examples: ['memhub drain'],
  async run({ workspace }) {
    const result = await drain((await workspace()).hub);
    return { ok: result.remaining + result.failed === 0, ...result };
  },
  text: (result) =>
    lines(
      `${result.ok ? MARKS.ok : MARKS.fail} ${counted(result.sent, 'write')} sent.`,
      result.remaining > 0 && `${result.remaining} still waiting. ${result.error?.message}`,
      rejectedWritesNote(result),
      result.skipped > 0 && `${result.skipped} waiting for another hub or key; run this again with that one.`,
    ),
});
