import type { Correction } from '../../protocol/recall.ts';
import type { RouteOutput } from '../../protocol/routes.ts';
import { clipBytes, oneLine } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { MEMORY_REF } from '../options.ts';
import { oneOf, usageError } from '../parse.ts';
import { accent, dim, lines, MARKS } from '../style.ts';

const HELP = 'See `memhub feedback --help`.';

type Outcome = RouteOutput<'giveFeedback'> | Correction | RouteOutput<'undoCorrection'>;

export const command = defineCommand({
  purpose:
    'Move a memory up or down in your search and recall, by at most three votes; or correct what a prompt, and those close to it, recall.',
  args: {
    ...MEMORY_REF,
    uri: { ...MEMORY_REF.uri, description: "The memory's URI or id; with undo, the correction's id" },
    signal: {
      type: 'positional',
      required: true,
      description: 'positive or negative; wrong, or missed if it should have come up; undo',
    },
    prompt: {
      type: 'string',
      valueHint: 'TEXT',
      description: "For wrong and missed (default: your agents' last prompt)",
    },
  },
  examples: [
    'memhub feedback project://checkout/refund-webhooks positive',
    'memhub feedback project://checkout/refund-webhooks wrong',
    'memhub feedback project://checkout/refund-webhooks missed --prompt "a customer was paid twice"',
  ],
  async run({ args: { uri: ref, signal: given, prompt, scope, kb, all }, drainedWorkspace }): Promise<Outcome> {
    const signal = oneOf(given, ['positive', 'negative', 'wrong', 'missed', 'undo'], 'Feedback');
    const isCorrection = signal === 'wrong' || signal === 'missed';
    if (prompt !== undefined && !isCorrection) throw usageError('--prompt goes with wrong or missed.', HELP);
    const { hub, place } = await drainedWorkspace();
    const memory = { ref, scope, kb, all, ...place };
    if (signal === 'undo') return hub.call('undoCorrection', { id: ref });
    if (!isCorrection) return hub.call('giveFeedback', { ...memory, signal });
    if (prompt !== undefined) return hub.call('correctRecall', { ...memory, signal, prompt });
    const [last] = (await hub.call('listRecalls', { limit: 1 })).items;
    if (!last) throw usageError('No prompt has been seen yet.', 'Give one with --prompt.');
    return hub.call('correctRecall', { ...memory, signal, query_id: last.query_id });
  },
  text(outcome) {
    if ('ok' in outcome) return `${MARKS.ok} Undid the correction`;
    if ('memory_id' in outcome) return correctionText(outcome);
    const { uri, votes, weight } = outcome;
    return `${MARKS.ok} ${accent(uri)} now has ${votes > 0 ? '+' : ''}${votes} ${dim(`(its relevance is multiplied by ${weight})`)}`;
  },
});

function correctionText({ id, uri, signal, prompt }: Correction): string {
  const subject = prompt ? `"${clipBytes(oneLine(prompt), 80)}"` : 'that prompt';
  return lines(
    `${MARKS.ok} ${accent(uri)} ${signal === 'wrong' ? 'no longer comes' : 'now comes'} up for ${subject}`,
    dim(`  Undo it with \`memhub feedback ${id} undo\`.`),
  );
}
