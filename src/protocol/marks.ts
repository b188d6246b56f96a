// A memory's marks in words, for agents and the terminal.
import type { Marks, StaleName } from './search.ts';
import { oneLine } from './text.ts';

const MONTH_MS = (365 / 12) * 24 * 60 * 60_000;
const OLD_MONTHS = 2;
const STALE_NAMES_SHOWN = 2;

/** Such as "by mei, in team". Empty for a memory that needs no mark. */
export function marksText({ author, edited_by, kb_name, git_file, stale, likely_replaced_by: newer }: Marks): string {
  const home = git_file ? 'from the repository' : kb_name && `in ${kb_name}`;
  const parts = [author && `by ${author}`, edited_by && `edited by ${edited_by}`, home];
  return oneLine(
    [newer && `likely replaced by ${newer}`, stale && staleText(stale), ...parts].filter(Boolean).join(', '),
  );
}

function staleText(names: StaleName[]): string {
  const each = names.map(({ name, moved_to }) => (moved_to ? `${name} moved to ${moved_to}` : `${name} is gone`));
  const more = each.length - STALE_NAMES_SHOWN;
  return (more > 1 ? [...each.slice(0, STALE_NAMES_SHOWN), `${more} more are gone or moved`] : each).join(', ');
}

/** Such as "8 months old". Undefined for a memory that is recent enough to be taken as it stands. */
export function oldAgeOf(updatedAt: string): string | undefined {
  const months = Math.floor((Date.now() - Date.parse(updatedAt)) / MONTH_MS);
  if (months < OLD_MONTHS) return undefined;
  return months < 24 ? `${months} months old` : `${Math.floor(months / 12)} years old`;
}
