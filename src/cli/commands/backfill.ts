import { checkCheckout } from '../../client/checkout/check.ts';
import { SLOW } from '../../client/hub-client.ts';
import { type ErrorDetail, messageOf } from '../../protocol/errors.ts';
import { counted } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { dim, lines, MARKS } from '../style.ts';
import { messages, showProgress } from '../terminal.ts';

export const command = defineCommand({
  purpose:
    'Check this checkout for stale memories and changed documents, and finish pending embeddings and entity extraction.',
  args: {},
  examples: ['memhub backfill'],
  async run({ drainedWorkspace }) {
    const workspace = await drainedWorkspace();
    const { hub } = workspace;
    // The rest does not depend on it.
    await checkCheckout(workspace).catch((error) => messages.warn(`The checkout was not checked. ${messageOf(error)}`));
    const done = { linked: 0, embedded: 0, extracted: 0 };
    for (let skipped = 0; ;) {
      const share = await hub.call('backfill', {}, SLOW);
      for (const kind of ['linked', 'embedded', 'extracted'] as const) done[kind] += share[kind];
      showProgress(`Backfilling… ${share.remaining} to go`);
      const hasMoved =
        share.embedded + share.extracted > 0 || (share.skipped > skipped && share.skipped < share.remaining);
      skipped = share.skipped;
      if (share.remaining > 0 && hasMoved) continue;
      const error: ErrorDetail | undefined =
        share.remaining > 0 && share.problem
          ? {
              code: 'model_failed',
              message: share.problem,
              hint:
                skipped === share.remaining
                  ? `The model works, but fails on ${counted(skipped, 'passage')}. Keyword search covers what is skipped, and the hub tries again later.`
                  : 'Nothing is lost. Check the model in `memhub config list`, and run this again.',
            }
          : undefined;
      return { ...share, ...done, ...(error && { ok: false, error }) };
    }
  },
  text: ({ linked, embedded, extracted, remaining, has_model, error }) =>
    has_model
      ? lines(
          `${error ? MARKS.fail : MARKS.ok} ${counted(embedded, 'passage')} embedded, ${extracted} read for entities, ${remaining} still pending`,
          error && `  ${error.message}\n  ${error.hint}`,
        )
      : `${MARKS.ok} No model is set, so nothing waits for one.${linked > 0 ? dim(` ${counted(linked, 'passage')} read for entities.`) : ''}`,
});
