import { ageOf, counted } from '../../protocol/text.ts';
import { accent, bold, indented, lines, MARKS } from '../style.ts';
import type { TeamState } from '../team/state.ts';

export function teamSummary({ url, knowledge_bases, synced_at, syncs_private, problem }: TeamState): string {
  const copies = knowledge_bases.map(({ name, memories }) => `${name} (${counted(memories, 'memory', 'memories')})`);
  const progress = !synced_at ? 'not synced yet' : problem ? `last synced ${ageOf(synced_at)}` : 'in step';
  const nothing = synced_at && !problem ? 'nothing is shared with you yet' : undefined;
  const parts = [`${url}, ${progress}`, copies.join(', ') || nothing, syncs_private && 'your private notes sync too'];
  return parts.filter(Boolean).join('; ');
}

export function teamText(state: TeamState): string {
  const { problem, kept } = state;
  return lines(
    `${problem ? MARKS.warn : MARKS.ok} ${bold('Team')}: ${teamSummary(state)}`,
    problem && indented(`${problem.message} ${problem.fix}`),
    kept.length > 0 && indented(keptText(kept)),
  );
}

export function keptText(uris: string[]): string {
  return `The team's hub could not take ${counted(uris.length, 'change')} of yours, now private: ${uris.map(accent).join(', ')}`;
}
