// How memories are shown.
import { displayPath } from '../../client/paths.ts';
import type { SaveResult } from '../../client/save.ts';
import type { Memory } from '../../protocol/memories.ts';
import type { Marks, SearchHit } from '../../protocol/search.ts';
import { marksText, oldAgeOf } from '../../protocol/marks.ts';
import { oneLine } from '../../protocol/text.ts';
import { accent, dim, indented, lines, MARKS } from '../style.ts';

export function scopeText({
  scope,
  repo,
  branch,
  pinned,
  ...marks
}: Pick<Memory, 'scope' | 'repo' | 'branch' | 'pinned'> & Marks): string {
  const where = { global: 'global', repo: `repo ${repo}`, branch: `branch ${branch} of ${repo}` }[scope];
  return [where, pinned && 'pinned', marksText(marks)].filter(Boolean).join(', ');
}

/** A URI, and whose memory it is if it is not the user's own. */
export function uriText(memory: Marks & { uri: string }, age?: string): string {
  const marks = [age, marksText(memory)].filter(Boolean).join(', ');
  return accent(memory.uri) + (marks && dim(` (${marks})`));
}

export function savedText(saved: SaveResult): string {
  const notes = (saved.notes ?? []).map((note) => indented(note));
  if (saved.status === 'queued') {
    const { code, message, hint } = saved.reason;
    const isTooOld = code === 'wrong_hub';
    const when =
      code === 'store_in_use'
        ? 'by the machine that has the store'
        : `when the hub is ${isTooOld ? 'updated' : 'back'}`;
    return lines(`${MARKS.warn} Queued: it is sent ${when}.`, indented(lines(message, isTooOld && hint)), ...notes);
  }
  const updated = saved.git_file ? 'Updated' : `Saved version ${saved.version} of`;
  const verb = { created: 'Saved', updated, unchanged: 'Already saved as' }[saved.status];
  return lines(
    `${MARKS.ok} ${verb} ${addressText(saved)}`,
    saved.supersedes && `  It supersedes ${saved.supersedes.uri}; \`memhub restore\` brings that back.`,
    ...notes,
  );
}

export function addressText(memory: Memory): string {
  return `${accent(memory.uri)} ${dim(`(${scopeText(memory)})`)}`;
}

export function hitText(hit: SearchHit): string {
  const { score, title, heading, snippet } = hit;
  const repeatsText = oneLine(snippet).startsWith(title.replace(/…$/, ''));
  return lines(
    `${dim(score.toFixed(2))}  ${uriText(hit, oldAgeOf(hit.updated_at))}${heading || !repeatsText ? `  ${heading ?? title}` : ''}`,
    indented(oneLine(snippet), '      '),
  );
}

export function backupWarnings({ backups = [] }: { backups?: string[] }): string[] {
  return backups.map(
    (file) =>
      `${MARKS.warn} This copy is damaged or could not be rewritten, and may still hold it: ${displayPath(file)}`,
  );
}
