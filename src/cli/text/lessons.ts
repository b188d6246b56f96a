// How `memhub learn` shows its plan, its report and its schedule.
import { countBy, sumBy, uniqBy } from 'es-toolkit';
import type { HistorySummary } from '../../protocol/history.ts';
import type { DroppedLesson, LearningJob, LearningPlan } from '../../protocol/lessons.ts';
import { ageOf, clipBytes, counted } from '../../protocol/text.ts';
import type { LearnReport } from '../../runtime/lessons/learn.ts';
import type { LearnSchedule } from '../../runtime/lessons/schedule.ts';
import { nameOfAgent } from '../agent-choice.ts';
import { columns, dim, indented, lines, MARKS } from '../style.ts';
import { proposalsText } from './proposals.ts';

type Through = Pick<LearnSchedule, 'agent' | 'model'>;

const DROPPED: Record<DroppedLesson['reason'], string> = {
  repeat: 'already known',
  no_evidence: 'with a quote that is not in the session',
  weak_evidence: 'with a quote that shows too little',
  malformed: 'malformed',
};

export const tokensText = (tokens: number): string => `${tokens.toLocaleString('en')} tokens`;
const roughly = (tokens: number): string => `about ${tokensText(Number(tokens.toPrecision(2)))}`;

export function throughText({ agent, model }: Through): string {
  return agent ? `through ${nameOfAgent(agent)}${model ? ` (${model})` : ''}, on your login` : `through ${model}`;
}

export function planText(plan: LearningPlan, through: Through): string {
  const { jobs } = plan;
  const parts = jobs.filter((job) => job.kind === 'lessons');
  const sessions = uniqBy(parts, (job) => job.session_id).length;
  const notes = sumBy(jobs, (job) => (job.kind === 'cues' ? job.notes.length : 0));
  const work = [
    sessions > 0 && `reads ${counted(sessions, 'session')}`,
    notes > 0 && `writes cues for ${counted(notes, 'note')}`,
  ];
  const cost = `${roughly(sumBy(jobs, (job) => job.tokens))} in ${counted(jobs.length, 'call')}`;
  return lines(`This ${work.filter(Boolean).join(' and ')}: ${cost}, ${throughText(through)}.`, leftText(plan));
}

function leftText({ sessions_left, notes_left }: LearningPlan): string | undefined {
  const left = [sessions_left > 0 && counted(sessions_left, 'session'), notes_left > 0 && counted(notes_left, 'note')];
  if (!left.some(Boolean)) return undefined;
  return dim(`Left for later runs: ${left.filter(Boolean).join(' and ')}. See --limit and --max-tokens.`);
}

export function jobsText(jobs: LearningJob[]): string {
  return columns(
    jobs.map((job) => [
      ...(job.kind === 'cues' ? ['cues', ''] : [job.session_id, job.agent]),
      dim(tokensText(job.tokens)),
      job.kind === 'cues'
        ? counted(job.notes.length, 'note')
        : `${job.from_turn > 0 ? `From turn ${job.from_turn + 1}: ` : ''}${clipBytes(job.title, 60)}`,
    ]),
  );
}

/** Why a plan is empty. */
export function idleText(
  plan: LearningPlan,
  history: HistorySummary,
  { session, all, only }: { session?: string; all?: boolean; only?: string },
): string {
  if (plan.sessions_left + plan.notes_left > 0)
    return `The next call would take more than ${tokensText(plan.max_tokens)}. Raise --max-tokens.`;
  if (session) return 'That session was read before. --again reads it once more.';
  if (only === 'cues') return 'No note of yours needs cues.';
  if (history.sessions === 0) return 'No past session is stored. `memhub connector sync sessions` reads them.';
  if (!all && history.sessions_here === 0)
    return 'No past session is from this project. --all reads those of the others.';
  return 'There is nothing new to learn from.';
}

export function reportText(report: LearnReport, plan: LearningPlan, show: { listsProposals: boolean }): string {
  const { sessions, proposals, dropped, cued, tokens, failures, undone, error } = report;
  const done = [
    sessions > 0 && `Read ${counted(sessions, 'session')}: ${counted(proposals.length, 'lesson')} proposed.`,
    cued > 0 && `Wrote cues for ${counted(cued, 'note')}.`,
    tokens > 0 && `It took ${roughly(tokens)}.`,
  ].filter(Boolean);
  const reasons = Object.entries(countBy(dropped, ({ reason }) => DROPPED[reason]));
  const isOwnError = error && error.message !== failures[0]?.message;
  return lines(
    show.listsProposals && proposals.length > 0 && `${proposalsText(proposals)}\n`,
    done.length > 0 && `${error ? MARKS.warn : MARKS.ok} ${done.join(' ')}`,
    reasons.length > 0 && dim(`  Dropped: ${reasons.map(([reason, count]) => `${count} ${reason}`).join('; ')}.`),
    ...failures.map(({ session_id, message }) => `${MARKS.fail} ${session_id ?? 'Cues'}: ${message}`),
    isOwnError && lines(`${MARKS.fail} ${error.message}`, error.hint && indented(error.hint)),
    undone > 0 &&
      `${error ? '' : `It stopped at the bound of ${tokensText(plan.max_tokens)}. `}Not done: ${undone} of ${counted(plan.jobs.length, 'call')}. \`memhub learn\` goes on from there.`,
  );
}

export function scheduleText({ max_tokens, last, ...through }: LearnSchedule): string {
  const outcome = last?.error ?? (last?.proposed !== undefined && `${counted(last.proposed, 'lesson')} proposed.`);
  return lines(
    `memhub learns once a day, ${throughText(through)}, with up to ${tokensText(max_tokens)}.`,
    last && outcome && `  The last run, ${ageOf(last.at)}: ${outcome}`,
    dim('  `memhub learn --schedule off` ends that.'),
  );
}
