import { isPausedOrDisabled } from '../../client/workspace.ts';
import type { JudgedHit, LoggedRecall, RecallReport, Verdict } from '../../protocol/recall.ts';
import { ageOf, clipBytes, counted, oneLine } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { hitText } from '../text/memories.ts';
import { usageError } from '../parse.ts';
import { bold, dim, lines } from '../style.ts';
import { messages } from '../terminal.ts';

const VERDICTS: Record<Verdict, string> = {
  injected: 'injected',
  weak_match: 'left out: too weak a match',
  outranked: 'left out: others match better',
  already_shown: 'left out: already shown in that session',
};

export const command = defineCommand({
  purpose: "Show which memories a prompt would recall, or which ones an agent's last prompt recalled, and why.",
  args: {
    prompt: { type: 'positional', required: false, description: 'A prompt to try' },
    last: { type: 'boolean', description: 'Explain the last real prompt' },
  },
  takesWords: true,
  examples: ['memhub recall "add a handler for refund webhooks"', 'memhub recall --last'],
  async run({ args: { prompt, last }, drainedWorkspace }): Promise<RecallReport & Partial<LoggedRecall>> {
    if (Boolean(last) === (prompt !== undefined))
      throw usageError('Give either a prompt or --last.', 'See `memhub recall --help`.');
    const { hub, place, settings } = await drainedWorkspace();
    if (isPausedOrDisabled({ settings, place }))
      messages.warn('memhub is paused or switched off here, so agents get no recall.');
    if (prompt !== undefined) return hub.call('previewRecall', { prompt, ...place });
    const { items } = await hub.call('listRecalls', { limit: 1 });
    return items[0] ?? { prompt: '', results: [], injected: [] };
  },
  text({ prompt, results, injected, created_at, agent }) {
    if (!prompt && !created_at) return 'No prompt has been seen yet.';
    const verb = created_at ? 'injected' : 'would be injected';
    const summary = `${injected.length > 0 ? counted(injected.length, 'memory', 'memories') : 'Nothing'} ${verb}.`;
    return lines(
      created_at && `${dim(`${agent ?? 'A prompt'}, ${ageOf(created_at)}:`)} ${clipBytes(oneLine(prompt), 300)}`,
      bold(
        results.length > 0
          ? summary
          : `${summary} No global memory, and none of this repository, shares a word with it.`,
      ),
      ...results.map(verdictText),
    );
  },
});

function verdictText(hit: JudgedHit): string {
  const why = `matched ${hit.matched_terms.join(', ')}; evidence ${hit.evidence}, needs ${hit.needed}`;
  return lines(hitText(hit), `      ${VERDICTS[hit.verdict]} ${dim(`(${why})`)}`);
}
