// How memories are shown.
import type { Queued } from '../client/outbox.ts';
import type { Memory, SavedMemory } from '../protocol/memories.ts';
import type { SearchHit } from '../protocol/recall.ts';
import { oneLine } from '../protocol/text.ts';
import { accent, dim, indented, lines, MARKS } from './style.ts';

export function scopeText({ scope, repo, branch }: Pick<Memory, 'scope' | 'repo' | 'branch'>): string {
  if (scope === 'global') return 'global';
  return scope === 'repo' ? `repo ${repo}` : `branch ${branch} of ${repo}`;
}

export function savedText(saved: SavedMemory | Queued): string {
  if (saved.status === 'queued')
    return lines(`${MARKS.warn} Queued: it is sent when the hub is back.`, indented(saved.reason.message));
  const verb = { created: 'Saved', updated: `Saved version ${saved.version} of`, unchanged: 'Already saved as' }[
    saved.status
  ];
  const masked = saved.text.includes('[REDACTED]') && '  Something that looked like a secret was stored as [REDACTED].';
  return lines(`${MARKS.ok} ${verb} ${accent(saved.uri)} ${dim(`(${scopeText(saved)})`)}`, masked);
}

export function hitText({ score, uri, title, snippet }: SearchHit): string {
  const repeatsText = oneLine(snippet).startsWith(title.replace(/…$/, ''));
  return lines(
    `${dim(score.toFixed(2))}  ${accent(uri)}${repeatsText ? '' : `  ${title}`}`,
    indented(oneLine(snippet), '      '),
  );
}
