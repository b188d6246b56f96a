// How proposals are shown.
import { diffLines } from 'diff';
import type { AgentChange, Proposal } from '../../protocol/proposals.ts';
import { CHANGE_VERBS, pinClause } from '../../protocol/change-verbs.ts';
import { ageOf, revealHidden } from '../../protocol/text.ts';
import { accent, dim, indented, lines, MARKS } from '../style.ts';

const DIFF_MS = 1000;

export function proposalsText(items: Proposal[]): string {
  const isOpen = items.some((item) => item.status === 'proposed');
  const advice = isOpen ? [dim('Decide with `memhub proposal accept ID` or `reject ID`.')] : [];
  return [...items.map(proposalText), ...advice].join('\n\n');
}

export function proposalText({ id, uri, repo, text, change, created_at }: Proposal): string {
  if (!change) return `${accent(uri ?? id)} ${dim(`(${repo ?? 'global'})`)}\n${indented(revealHidden(text))}`;
  const { action, kb_name, origin, supersedes, title, pinned, is_outdated } = change;
  const where = [repo ?? 'global', kb_name && `in ${kb_name}`].filter(Boolean).join(', ');
  return lines(
    `${accent(id)} ${dim(`(${revealHidden(origin)}, ${ageOf(created_at)})`)}`,
    `  An agent asks to ${CHANGE_VERBS[action]} ${accent(revealHidden(change.uri))} (${where})${pinClause(pinned)}${supersedes ? `, and to retire ${revealHidden(supersedes)}` : ''}.`,
    is_outdated && `  ${MARKS.warn} It has changed since. Accepting it would undo that change.`,
    !text.includes(title.replace(/…$/, '')) && `  Title: ${revealHidden(title)}`,
    indented(changeText(text, change)),
  );
}

export function changeText(proposed: string, { current = '' }: AgentChange): string {
  // Colours pass in other stored text, but here they could hide a line from the one who approves it.
  const [from = '', to = ''] = [current, proposed].map((text) => text && `${revealHidden(text).trimEnd()}\n`);
  const parts = diffLines(from, to, { timeout: DIFF_MS }) ?? [
    { value: from, removed: true, added: false },
    { value: to, removed: false, added: true },
  ];
  return parts
    .flatMap(({ value, added, removed }) =>
      value
        .split('\n')
        .slice(0, -1)
        .map((line) => (added ? `+ ${line}` : removed ? `- ${line}` : dim(`  ${line}`))),
    )
    .join('\n');
}
