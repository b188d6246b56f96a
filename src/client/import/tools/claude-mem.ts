// scripts/export-memories.ts of thedotmack/claude-mem, and the reply of its worker's /api/search?format=json.
import type { Table } from '../../../system/config-files/format.ts';
import { allAs, type Entry, idWithTime, listOf, type Note, tablesOf, textOf, type Tool } from '../tool.ts';

export const claudeMem: Tool = {
  name: 'claude-mem',
  database: {
    mark: /claude-mem\.db$|\bsdk_sessions\b/,
    howToExport: `In a checkout of claude-mem, run \`npx tsx scripts/export-memories.ts "" claude-mem.json --project=NAME\``,
  },
  recognises: (record) =>
    Array.isArray(record.observations) && ['exportedAt', 'summaries', 'totalResults'].some((key) => key in record),
  read: (records) =>
    records.flatMap(({ observations, summaries, sessions, prompts }) => [
      ...tablesOf(observations).map(fromObservation),
      // A search calls the summaries "sessions". An export's sessions hold only a prompt and times.
      ...tablesOf(summaries ?? sessions).map(fromSummary),
      ...allAs('prompts', prompts),
    ]),
};

function fromObservation(row: Table): Note {
  const facts = listOf(row.facts).map((fact) => `- ${fact}`);
  const subtitle = row.subtitle === 'Manual memory' ? '' : textOf(row.subtitle);
  // The narrative comes last: it retells the facts at length. Its first versions wrote only `text`.
  const parts = [subtitle, facts.join('\n'), textOf(row.narrative) || textOf(row.text)];
  const modified = listOf(row.files_modified);
  return {
    ...placeAndTimeOf(row),
    id: idWithTime(row.id, row.created_at),
    text: parts.filter(Boolean).join('\n\n') || textOf(row.title),
    title: textOf(row.title),
    tags: [textOf(row.type), ...listOf(row.concepts)],
    files: modified.length > 0 ? modified : listOf(row.files_read),
  };
}

/** Only what was learnt outlasts the session. */
function fromSummary(row: Table): Entry {
  const text = textOf(row.learned);
  if (!text) return 'session_logs';
  const id = `summary/${idWithTime(row.id, row.created_at)}`;
  return { ...placeAndTimeOf(row), id, text, title: textOf(row.request), tags: ['session-summary'] };
}

function placeAndTimeOf(row: Table): Pick<Note, 'project' | 'created'> {
  // A worktree's project is "repository/worktree".
  const [project] = textOf(row.merged_into_project ?? row.project).split('/');
  return { project, created: row.created_at ?? row.created_at_epoch };
}
