// How past sessions are shown.
import type { EntryKind, PastSession, SessionHit, SessionText } from '../../protocol/history.ts';
import { ageOf, clipBytes, counted } from '../../protocol/text.ts';
import { DAY_MS } from '../../system/time.ts';
import { accent, bold, dim, indented, lines } from '../style.ts';

const EXCERPT_BYTES = 400;
const LABELS: Record<EntryKind, string> = {
  asked: 'Asked',
  planned: 'Plan',
  said: 'Said',
  concluded: 'Concluded',
  fixed: 'Fixed',
};

/** On this machine's clock, as in 2026-03-31 09:30. */
function clockOf(time: string | number): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}

export function periodText({ since, until }: { since: string; until: string }): string {
  const [first, last] = [since, Date.parse(until) - 1].map((time) => clockOf(time).slice(0, 10));
  if (Date.parse(since) < DAY_MS) return `Until ${last}:`;
  return first === last ? `On ${first}:` : `From ${first} to ${last}:`;
}

function headText({ title, session_id, agent, branch, ended_at, turns }: PastSession): string {
  const facts = [agent, `${clockOf(ended_at)} (${ageOf(ended_at)})`, branch, counted(turns, 'turn')];
  return lines(bold(title), `  ${accent(session_id)} ${dim(facts.filter(Boolean).join(' · '))}`);
}

export function sessionHitText(hit: SessionHit): string {
  return lines(
    headText(hit),
    hit.excerpt !== '' && indented(clipBytes(hit.excerpt, EXCERPT_BYTES)),
    dim(`  ${hit.resume}`),
  );
}

export function sessionText(session: SessionText): string {
  const { entries, files, next_turn, resume } = session;
  const paths = (edited: boolean): string =>
    files.flatMap((file) => (file.edited === edited ? file.path : [])).join(', ');
  return lines(
    headText(session),
    dim(`  ${resume}`),
    ...entries.map(({ turn, at, kind, text }, index) =>
      lines(
        turn !== entries[index - 1]?.turn && dim(`\nTurn ${turn + 1}, ${clockOf(at)}`),
        bold(LABELS[kind]),
        indented(text),
      ),
    ),
    next_turn !== null && dim(`\n--from ${next_turn + 1} shows the rest.`),
    paths(true) !== '' && `\n${bold('Edited')} ${paths(true)}`,
    paths(false) !== '' && `\n${bold('Read')} ${paths(false)}`,
  );
}
