// How memories are shown.
import type { SaveResult } from '../../client/save.ts';
import type { Memory } from '../../protocol/memories.ts';
import type { SearchHit } from '../../protocol/recall.ts';
import { oneLine } from '../../protocol/text.ts';
import { accent, dim, indented, lines, MARKS } from '../style.ts';

export function scopeText({
  scope,
  repo,
  branch,
  kb_name,
}: Pick<Memory, 'scope' | 'repo' | 'branch' | 'kb_name'>): string {
  const where = { global: 'global', repo: `repo ${repo}`, branch: `branch ${branch} of ${repo}` }[scope];
  return kb_name ? `${where}, in ${kb_name}` : where;
}

export function savedText(saved: SaveResult): string {
  const notes = (saved.notes ?? []).map((note) => indented(note));
  if (saved.status === 'queued') {
    const { code, message, hint } = saved.reason;
    const isTooOld = code === 'wrong_hub';
    return lines(
      `${MARKS.warn} Queued: it is sent when the hub is ${isTooOld ? 'updated' : 'back'}.`,
      indented(lines(message, isTooOld && hint)),
      ...notes,
    );
  }
  const verb = { created: 'Saved', updated: `Saved version ${saved.version} of`, unchanged: 'Already saved as' }[
    saved.status
  ];
  return lines(
    `${MARKS.ok} ${verb} ${addressText(saved)}`,
    saved.supersedes && `  It supersedes ${saved.supersedes.uri}; \`memhub restore\` brings that back.`,
    ...notes,
  );
}

export function addressText(memory: Memory): string {
  return `${accent(memory.uri)} ${dim(`(${scopeText(memory)})`)}`;
}

export function hitText({ score, uri, title, heading, snippet, kb_name }: SearchHit): string {
  const repeatsText = oneLine(snippet).startsWith(title.replace(/…$/, ''));
  return lines(
    `${dim(score.toFixed(2))}  ${accent(uri)}${kb_name ? dim(` (in ${kb_name})`) : ''}${heading || !repeatsText ? `  ${heading ?? title}` : ''}`,
    indented(oneLine(snippet), '      '),
  );
}
