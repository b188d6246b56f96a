// How a memory is named and described, wherever it is shown.
import type { VNode } from 'preact';
import type { Memory } from '../../src/protocol/memories.ts';
import type { Marks } from '../../src/protocol/search.ts';
import { isStamp } from '../../src/protocol/stamps.ts';
import { hrefOf } from '../address.ts';
import { t } from '../language.ts';
import { Badge, Time } from '../ui/layout.tsx';

const STALE_NAMES_SHOWN = 3;

export function marksText({ author, edited_by, kb_name, git_file, stale = [], likely_replaced_by }: Marks): string {
  const unnamed = stale.length - STALE_NAMES_SHOWN;
  return [
    likely_replaced_by && t('likely replaced by {uri}', { uri: likely_replaced_by }),
    ...stale
      .slice(0, STALE_NAMES_SHOWN)
      .map(({ name, moved_to }) =>
        moved_to ? t('{name} moved to {path}', { name, path: moved_to }) : t('{name} is gone', { name }),
      ),
    unnamed > 0 && t('{count} more is gone or moved|{count} more are gone or moved', { count: unnamed }),
    author && t('by {name}', { name: author }),
    edited_by && t('edited by {name}', { name: edited_by }),
    git_file ? t('from the repository') : kb_name && t('in {name}', { name: kb_name }),
  ]
    .filter(Boolean)
    .join(' · ');
}

export function MemoryLink({ id, title, ...marks }: Pick<Memory, 'id' | 'title'> & Marks): VNode {
  const from = marksText(marks);
  return (
    <span class="memory-link">
      <a href={hrefOf(`memories/${id}`)}>{title}</a>
      {from && <span class="quiet"> {from}</span>}
    </span>
  );
}

/** Whether the title was derived from the text, so that showing both would repeat it. */
export function repeatsTitle(text: string, title: string): boolean {
  return text.trim().replace(/[.。]$/, '') === title.replace(/[.。]$/, '');
}

export function placeOf({ repo, branch }: Pick<Memory, 'repo' | 'branch'>): string {
  return [repo ?? t('global'), branch].filter(Boolean).join(' @ ');
}

export function ownTags({ tags }: Pick<Memory, 'tags'>): string[] {
  return tags.filter((tag) => !isStamp(tag));
}

/** For a line of `facts`. */
export function Facts({ of }: { of: Memory }): VNode {
  return (
    <>
      <span>{placeOf(of)}</span>
      <Time of={of.updated_at} />
      {of.pinned && <Badge text={t('pinned')} tone="good" />}
      {of.superseded_by && <Badge text={t('superseded')} />}
      {ownTags(of).map((tag) => (
        <a key={tag} class="badge" href={hrefOf('memories', { tag })}>
          {tag}
        </a>
      ))}
    </>
  );
}
