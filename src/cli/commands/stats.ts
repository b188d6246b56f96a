import { SLOW } from '../../client/hub-client.ts';
import type { Stats } from '../../protocol/insights.ts';
import { counted } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { usageText } from '../text/knowledge.ts';
import { columns, dim } from '../style.ts';

export const command = defineCommand({
  purpose: 'Show how much is stored, in every scope, and how it is used.',
  args: {},
  examples: ['memhub stats'],
  async run({ drainedWorkspace }) {
    const { hub, place } = await drainedWorkspace();
    return hub.call('stats', place, SLOW);
  },
  text(stats) {
    const shares = (counts: Record<string, number>): string =>
      Object.entries(counts)
        .map(([name, count]) => `${count} ${name}`)
        .join(', ') || 'none';
    const kinds = [
      counted(stats.notes, 'note'),
      counted(stats.documents, 'document'),
      counted(stats.skills, 'skill'),
    ].join(', ');
    const rows = [
      ['Memories', `${stats.total_nodes} (${kinds}); ${stats.here} seen from here`],
      ['Scopes', shares(stats.by_scope)],
      ['Origins', shares(stats.by_origin)],
      ['Knowledge bases', String(stats.knowledge_bases)],
      ['Set aside', `${stats.superseded} superseded, ${stats.forgotten} forgotten`],
      [
        'Index',
        [
          counted(stats.passages, 'passage'),
          counted(stats.entities, 'entity', 'entities'),
          counted(stats.relations, 'relation'),
        ].join(', '),
      ],
      ['Last 7 days', usageText(stats.last_7_days)],
      ['Due for review', String(stats.due_for_review)],
      ['Models', modelText(stats.model)],
    ];
    return columns(rows.map(([label = '', value = '']) => [dim(label), value]));
  },
});

function modelText({ chat, embedding, local, pending, problem }: Stats['model']): string {
  const names =
    [local && 'the local model', chat && `${chat} (chat)`, embedding && `${embedding} (embeddings)`]
      .filter(Boolean)
      .join(', ') || 'none';
  return pending > 0 ? `${names}; ${counted(pending, 'passage')} pending. ${problem ?? ''}` : names;
}
