// What in a session is worth a memory: a failure that was resolved, and what recurs. Nearly everything else is noise.
import { hidesFailure, isReadOnly } from '../../../protocol/shell-effects.ts';
import type { Proposal } from '../../../protocol/proposals.ts';
import { clipBytes, clipMiddle, oneLine } from '../../../protocol/text.ts';
import type { Row } from '../../db/tables.ts';
import { termSetOf } from '../../text/analyser.ts';
import { isEveryday } from '../../text/commonness.ts';
import { errorLineOf, isVariantOf, isWorthRemembering, normaliseCommand } from '../../../digest/commands.ts';

export const RECURRING_SESSIONS = 3;
const MAX_STEPS = 3;
const VARIANT_LOOKAHEAD = 3;
const MIN_DISTINCTIVE_WORDS = 2;
const EXPLANATION_CHARS = 400;
/** Ctrl-C, a kill or a closed pipe: the command did not fail, it was stopped. */
const STOPPED = [130, 137, 141, 143];

type Event = Row<'observations'>;
type Run = Event & { plain: string };

export interface Finding extends Pick<Event, 'signature' | 'repo' | 'project' | 'session_id'> {
  reason: Proposal['reason'];
  title: string;
  text: string;
}

/** The commands that do something. One whose outcome is unknown can be a step of a fix, but not its proof. */
export function runsIn(session: Event[]): Run[] {
  return session.flatMap((event) => {
    const plain = event.command && normaliseCommand(event.command);
    const exit_code = event.exit_code === 0 && hidesFailure(event.command ?? '') ? null : event.exit_code;
    return plain && !isReadOnly(plain, /^git (?:add|commit)(?: |$)/) && !STOPPED.includes(event.exit_code ?? 0)
      ? [{ ...event, plain, exit_code }]
      : [];
  });
}

/** One for each command at most: a test that goes red and green ten times in a session is one piece of work. */
export function resolvedFailures(session: Event[]): Finding[] {
  const runs = runsIn(session);
  const seen = new Set<string>();
  return runs.flatMap((failure, index) => {
    if (!failure.exit_code || seen.has(failure.plain)) return [];
    seen.add(failure.plain);
    const later = runs.slice(index + 1).filter(({ repo }) => repo === failure.repo);
    const variants = later.slice(0, VARIANT_LOOKAHEAD).filter(({ plain }) => isVariantOf(failure.plain, plain));
    const pass = [...later.filter(({ plain }) => plain === failure.plain), ...variants].find(
      ({ exit_code }) => exit_code === 0,
    );
    if (!pass) return [];
    const between = later.slice(0, later.indexOf(pass));
    const steps = [...new Set(between.filter((run) => !run.exit_code).map(({ plain }) => plain))].slice(-MAX_STEPS);
    const explanation = explanationAfter(session, pass);
    if (steps.length === 0 && pass.plain === failure.plain && !explanation && !errorLineOf(failure.output)) return [];
    const text = [
      `${failed(failure)}`,
      remedyOf(failure, pass, steps),
      explanation && `The agent said: ${explanation}`,
    ];
    return [
      findingOf(failure, 'resolved_failure', `Fix for a failing ${failure.plain}`, text.filter(Boolean).join('\n')),
    ];
  });
}

/** The finding for a command that had the same outcome in this many sessions. */
export function recurring(run: Run, sessions: number): Finding | undefined {
  if (run.exit_code === 0) {
    const text = `Agents keep running ${quoted(run.plain)} here, and it works (${sessions} sessions).`;
    return isWorthRemembering(run.plain)
      ? findingOf(run, 'recurring_command', `Working command: ${run.plain}`, text)
      : undefined;
  }
  if (run.exit_code === null) return undefined;
  const text = `${failed(run)}\nThat happened in ${sessions} sessions, and no fix was seen.`;
  return errorLineOf(run.output) ? findingOf(run, 'recurring_failure', `${run.plain} keeps failing`, text) : undefined;
}

function findingOf(
  { signature, repo, project, session_id }: Run,
  reason: Finding['reason'],
  title: string,
  text: string,
): Finding {
  return { signature, repo, project, session_id, reason, title: clipBytes(title, 100), text };
}

function failed({ plain, exit_code, output }: Run): string {
  const error = errorLineOf(output);
  return `${quoted(plain)} failed with exit code ${exit_code}${error ? `: ${error}` : '.'}`;
}

function remedyOf(failure: Run, pass: Run, steps: string[]): string {
  const after = steps.length > 0 && `after ${steps.map(quoted).join(', then ')}`;
  if (pass.plain !== failure.plain)
    return `${[quoted(pass.plain), 'worked instead', after].filter(Boolean).join(' ')}.`;
  return `It passed ${after || 'later with no other command between, so the fix was an edit or a retry'}.`;
}

/** How the agent ended that turn, if it said more than "done". */
function explanationAfter(session: Event[], pass: Run): string | undefined {
  const said = session.find(({ kind, id }) => kind !== 'command' && id > pass.id)?.output ?? '';
  const distinctive = [...termSetOf(said)].filter((term) => term.length > 1 && !isEveryday(term));
  return distinctive.length >= MIN_DISTINCTIVE_WORDS
    ? clipMiddle(oneLine(said), EXPLANATION_CHARS).replace('\n', ' … ')
    : undefined;
}

function quoted(command: string): string {
  return `\`${command}\``;
}
