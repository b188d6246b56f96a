// What an import took from another tool's export, and what it left out.
import type { ExportReport, ProjectCount } from '../../client/import/convert.ts';
import type { Reason } from '../../client/import/tool.ts';
import { counted } from '../../protocol/text.ts';

const SHOWN_PROJECTS = 15;

const REASONS: Record<Reason, [one: string, many?: string]> = {
  deleted: ['deleted note'],
  expired: ['expired note'],
  superseded: ['superseded note'],
  archived: ['archived or paused note'],
  prompts: ['prompt'],
  session_logs: ['session log'],
  derived: ['link or digest that the tool derived', 'links or digests that the tool derived'],
  empty: ['empty entry', 'empty entries'],
  forgotten: ['note that you forgot here', 'notes that you forgot here'],
  other_projects: ['note of another project', 'notes of other projects'],
};

export function describeExport({ source, projects, left_out }: ExportReport): string[] {
  const [taken, others] = [projects.filter(({ scope }) => scope), projects.filter(({ scope }) => !scope)];
  const reasons = Object.entries(left_out).map(([reason, count]) => counted(count, ...REASONS[reason as Reason]));
  const shown = others.slice(0, SHOWN_PROJECTS).map(({ name, notes }) => `${name ?? 'no project'} (${notes})`);
  if (others.length > SHOWN_PROJECTS) shown.push(`and ${others.length - SHOWN_PROJECTS} more, which --json lists`);
  return [
    `Read as an export of ${source}.`,
    ...taken.map(describeTaken),
    reasons.length > 0 && `Left out: ${reasons.join(', ')}.`,
    others.length > 0 && `Other projects: ${shown.join(', ')}.`,
    others.some(({ name }) => name) &&
      "Run the import again in each one's folder, with --project NAME if it has another name there.",
    taken.some(({ name, scope }) => !name && scope !== 'global') &&
      'Notes that name no project are recalled only here. To have them in every project, import with --scope global.',
  ].filter((line) => line !== false);
}

function describeTaken({ name, notes, scope, repo = '' }: ProjectCount): string {
  const where = `${scope === 'branch' ? 'this branch of ' : ''}${repo.replace(/^folder:|\/\.git$/g, '')}`;
  return `  ${counted(notes, 'note')} of ${name ? `"${name}"` : 'no project'} → ${scope === 'global' ? 'every project' : where}`;
}
