import { SLOW } from '../../client/hub-client.ts';
import { periodOf } from '../../client/local-day.ts';
import type { Changes } from '../../protocol/insights.ts';
import { counted, oneLine } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { gapsText, localDay, usageText } from '../text/knowledge.ts';
import { marksText } from '../../protocol/marks.ts';
import { uriText } from '../text/memories.ts';
import { accent, bold, dim, indented, lines } from '../style.ts';

export const command = defineCommand({
  purpose: "Show a day's digest, over every scope: what was saved, what was used, and what went unanswered.",
  args: {
    date: { type: 'string', valueHint: 'DAY', description: 'yesterday, or a date such as 2026-03-31 (default: today)' },
  },
  examples: ['memhub daily', 'memhub daily --date yesterday'],
  async run({ args, drainedWorkspace }) {
    const period = periodOf(args.date);
    return { date: localDay(period.since), ...(await (await drainedWorkspace()).hub.call('daily', period, SLOW)) };
  },
  text({ date, created, updated, documents, handoffs, usage, gaps, due_for_review, proposals }) {
    const sections = [
      changesText('New', created),
      changesText('Changed', updated),
      changesText('Documents', documents),
      handoffs.length > 0 &&
        lines(
          bold('Handoffs'),
          ...handoffs.map(
            ({ repo, branch, text, ...memory }) =>
              `  ${accent(branch ? `${branch} of ${repo}` : 'global')}  ${[marksText(memory), oneLine(text)].filter(Boolean).join(': ')}`,
          ),
        ),
      gaps.length > 0 && lines(bold('Unanswered questions'), indented(gapsText(gaps))),
    ].filter(Boolean);
    const waiting = lines(
      due_for_review > 0 && `${counted(due_for_review, 'memory is', 'memories are')} due: memhub review --all`,
      proposals > 0 && `${counted(proposals, 'proposal waits', 'proposals wait')}: memhub proposal`,
    );
    return [
      `${bold(date)}: ${usageText(usage)}`,
      ...(sections.length > 0 ? sections : ['Nothing was saved.']),
      waiting && dim(waiting),
    ]
      .filter(Boolean)
      .join('\n\n');
  },
});

function changesText(label: string, { total, items }: Changes): string | false {
  const rows = items.map(
    ({ title, origin, ...memory }) => `  ${title}\n    ${uriText(memory)}${dim(`, from ${origin}`)}`,
  );
  return (
    total > 0 &&
    lines(bold(`${label} (${total})`), ...rows, total > items.length && dim(`  and ${total - items.length} more`))
  );
}
