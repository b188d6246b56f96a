// How proposals are shown.
import { diffLines } from 'diff';
import type { AgentChange, Lesson, Proposal } from '../../protocol/proposals.ts';
import { ageOf, counted, revealHidden } from '../../protocol/text.ts';
import { accent, dim, indented, lines, MARKS } from '../style.ts';

const CHANGE_VERBS = { save: 'save', forget: 'forget', purge: 'erase for good' };

const DIFF_MS = 1000;
const DONE = { save: 'Saved', forget: 'Forgot', purge: 'Erased' };

export interface Reviewed {
  accepted: number;
  rejected: number;
  left: number;
}

export function proposalsText(items: Proposal[]): string {
  const isOpen = items.some((item) => item.status === 'proposed');
  const advice = isOpen
    ? [dim('Decide with `memhub proposal review`, or `memhub proposal accept ID` or `reject ID`.')]
    : [];
  return [...items.map((item) => proposalText(item)), ...advice].join('\n\n');
}

export function proposalText(proposal: Proposal, name = proposal.uri ?? proposal.id): string {
  const { repo, text, change, lesson, created_at } = proposal;
  if (!change)
    return lines(
      `${accent(name)} ${dim(`(${repo ?? 'global'})`)}`,
      indented(revealHidden(text)),
      lesson && indented(lessonText(lesson), '    '),
    );
  const { action, kb_name, origin, supersedes, title, pinned, is_outdated } = change;
  const where = [repo ?? 'global', kb_name && `in ${kb_name}`].filter(Boolean).join(', ');
  return lines(
    `${accent(name)} ${dim(`(${revealHidden(origin)}, ${ageOf(created_at)})`)}`,
    `  An agent asks to ${CHANGE_VERBS[action]} ${accent(revealHidden(change.uri))} (${where})${pinClause(pinned)}${supersedes ? `, and to retire ${revealHidden(supersedes)}` : ''}.`,
    is_outdated && `  ${MARKS.warn} It has changed since. Accepting it would undo that change.`,
    !text.includes(title.replace(/…$/, '')) && `  Title: ${revealHidden(title)}`,
    indented(changeText(text, change)),
  );
}

function lessonText({ evidence, said_by, said_at, agent, session_id, cues, files }: Lesson): string {
  const facts = [
    `${said_by === 'user' ? 'You' : 'The agent'} said: “${evidence}”`,
    cues.length > 0 && `Cues: ${cues.join(' · ')}`,
    files.length > 0 && `Files: ${files.join(', ')}`,
    `Session: ${session_id} (${agent}, ${ageOf(said_at)})`,
  ];
  return lines(...facts.map((fact) => fact && dim(revealHidden(fact))));
}

export function decidedText({ status, uri = '', change }: Proposal): string {
  if (status === 'rejected') return `${MARKS.ok} Rejected.${change ? '' : ' It will not be proposed again.'}`;
  return `${MARKS.ok} ${DONE[change?.action ?? 'save']} ${accent(uri)}${change?.kb_name ? ` in ${change.kb_name}` : ''}`;
}

export function reviewedText({ accepted, rejected, left }: Reviewed): string {
  return `\n${accepted} accepted, ${rejected} rejected.${left > 0 ? ` ${waitingText(left)}` : ''}`;
}

export function waitingText(count: number): string {
  return `${counted(count, 'proposal waits', 'proposals wait')}: \`memhub proposal review\`.`;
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

/** Ends the sentence that says what an agent asks for. */
function pinClause(pinned: boolean | undefined): string {
  if (pinned === undefined) return '';
  return pinned ? ', and to pin it to the start of every session' : ', and to unpin it';
}
