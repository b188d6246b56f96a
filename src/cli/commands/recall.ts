import { SLOW } from '../../client/hub-client.ts';
import { isPausedOrDisabled } from '../../client/workspace.ts';
import type { Cleared } from '../../protocol/fields.ts';
import {
  type JudgedHit,
  type JudgedSession,
  type LoggedRecall,
  Phase,
  type RecallReport,
  type Verdict,
} from '../../protocol/recall.ts';
import { SESSION_SCHEME } from '../../protocol/history.ts';
import { ageOf, clipBytes, counted, oneLine } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { backupWarnings, hitText } from '../text/memories.ts';
import { oneOf, usageError } from '../parse.ts';
import { accent, bold, dim, lines, MARKS } from '../style.ts';
import { messages } from '../terminal.ts';

const VERDICTS: Record<Verdict, string> = {
  injected: 'injected',
  weak_match: 'left out: too weak a match',
  outranked: 'left out: others match better',
  replaced: 'left out: a newer note replaces it',
  duplicate: 'left out: another note here says the same',
  already_shown: 'left out: already shown in that session',
  marked_wrong: 'left out: you marked it as wrong',
};

const NOT_KEPT = '(Its text was not kept: see the setting log_prompts.)';

type Report = RecallReport & Partial<LoggedRecall>;

export const command = defineCommand({
  purpose: "Show which memories a prompt would recall, or which ones an agent's last prompt recalled, and why.",
  args: {
    prompt: { type: 'positional', required: false, description: 'A prompt to try' },
    last: { type: 'boolean', description: 'Explain the last real prompt' },
    phase: {
      type: 'string',
      valueHint: 'KIND',
      description: 'With --last: the last error, file or command that recalled something',
    },
    clear: {
      type: 'boolean',
      description: 'Erase your logged prompts, searches and corrections from the hub and its backups',
    },
  },
  takesWords: true,
  examples: [
    'memhub recall "add a handler for refund webhooks"',
    'memhub recall --last',
    'memhub recall --last --phase file',
    'memhub recall --clear --yes',
  ],
  async run({ args: { prompt, last, phase, clear }, confirm, drainedWorkspace }): Promise<Report | Cleared> {
    if ([prompt !== undefined, last, clear].filter(Boolean).length !== 1)
      throw usageError('Give a prompt, --last or --clear.', 'See `memhub recall --help`.');
    if (phase !== undefined && !last) throw usageError('--phase goes with --last.', 'See `memhub recall --help`.');
    if (clear) await confirm('Erase all of your logged prompts, searches and corrections for good?');
    const { hub, place, settings } = await drainedWorkspace();
    if (clear) return hub.call('clearRecalls', {}, SLOW);
    if (isPausedOrDisabled({ settings, place }))
      messages.warn('memhub is paused or switched off here, so agents get no recall.');
    if (prompt !== undefined)
      return hub.call('previewRecall', { prompt, threshold: settings.recall_threshold, ...place });
    const wanted = oneOf(phase ?? 'prompt', Phase.options, '--phase');
    const { items } = await hub.call('listRecalls', { limit: 1, phase: wanted });
    return items[0] ?? { prompt: '', repo: null, results: [], injected: [], corrections: [], phase: wanted };
  },
  text: (result) =>
    'erased' in result
      ? lines(
          `${MARKS.ok} Erased ${counted(result.erased, 'entry', 'entries')} of the recall log`,
          ...backupWarnings(result),
        )
      : reportText(result),
});

function reportText({ prompt, results, injected, past_session, created_at, agent, phase = 'prompt' }: Report): string {
  if (!prompt && !created_at)
    return phase === 'prompt' ? 'No prompt has been seen yet.' : `No ${phase} has recalled anything yet.`;
  const verb = created_at ? 'injected' : 'would be injected';
  const parts = [
    injected.length > 0 && counted(injected.length, 'memory', 'memories'),
    past_session?.verdict === 'injected' && '1 past session',
  ];
  const summary = `${parts.filter(Boolean).join(' and ') || 'Nothing'} ${verb}.`;
  return lines(
    created_at &&
      `${dim(`${agent ?? 'A prompt'}, ${ageOf(created_at)}:`)} ${clipBytes(oneLine(prompt), 300) || dim(phase === 'prompt' ? NOT_KEPT : `(The ${phase} is not kept.)`)}`,
    bold(results.length > 0 ? summary : `${summary} No global memory, and none of this repository, comes close.`),
    ...results.map(verdictText),
    past_session && sessionVerdictText(past_session),
  );
}

function verdictText(hit: JudgedHit): string {
  const matched = hit.matched_terms.length > 0 ? `matched ${hit.matched_terms.join(', ')}; ` : '';
  const near = hit.similarity === undefined ? '' : `similarity ${hit.similarity}; `;
  const why = `${matched}${near}${percent(hit.evidence)} likely to fit, needs ${percent(hit.needed)}`;
  return lines(hitText(hit), `      ${reasonOf(hit)} ${dim(`(${why})`)}`);
}

function sessionVerdictText(session: JudgedSession): string {
  const { session_id, title, agent, ended_at, evidence, needed } = session;
  return lines(
    `${dim(evidence.toFixed(2))}  ${accent(SESSION_SCHEME + session_id)} ${dim(`(${agent}, ${ageOf(ended_at)})`)}`,
    `      ${title}`,
    `      ${reasonOf(session)} ${dim(`(${percent(evidence)} likely to help, needs ${percent(needed)})`)}`,
  );
}

function reasonOf({ verdict, corrected }: Pick<JudgedHit, 'verdict' | 'corrected'>): string {
  if (!corrected || (verdict !== 'injected' && verdict !== 'marked_wrong')) return VERDICTS[verdict];
  const reason = verdict === 'injected' ? 'injected: you said that it should have come up' : VERDICTS[verdict];
  return `${reason} ${corrected.is_same ? 'here' : 'for a prompt like this'}, in correction ${corrected.id}`;
}

function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}
