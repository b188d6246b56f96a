// Choosing where a memory lies: its scope, and its knowledge base, which decides who reads it.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { KnowledgeBase } from '../../src/protocol/documents.ts';
import type { Scope } from '../../src/protocol/fields.ts';
import { t } from '../language.ts';
import { useListing } from '../loading.ts';
import { type Choice, Field, Select } from '../ui/controls.tsx';
import { useRepoChoices } from '../ui/filters.tsx';
import { Loaded } from '../ui/messages.tsx';

/** The choice that leaves each of several memories where it is. */
export const AS_IT_IS = '=';

export interface Chosen {
  kb?: string;
  repo?: string;
  branch?: string;
}

export function scopeOf({ repo, branch }: Chosen): Scope {
  return !repo ? 'global' : branch ? 'branch' : 'repo';
}

/** Waits for the knowledge bases, so that no form is sent before it can say who will read it. */
export function WithKbs({ children }: { children(kbs: KnowledgeBase[]): ComponentChildren }): VNode {
  return <Loaded from={useListing('listKnowledgeBases', { limit: 1000 })}>{children}</Loaded>;
}

function audienceOf({ name, visibility }: KnowledgeBase): string {
  if (visibility === 'private') return t('Private: only you can read it.');
  return t(
    visibility === 'team'
      ? 'Shared: everyone on the team can read “{name}”.'
      : 'Shared: the members of “{name}” can read it.',
    { name },
  );
}

/** Asks first if the move shares. */
export function mayMove(count: number, to: KnowledgeBase | undefined): boolean {
  if (!to || to.visibility === 'private') return true;
  const question = t(
    'Move this memory to “{name}”? Others will be able to read it, and its earlier versions.|Move {count} memories to “{name}”? Others will be able to read them, and their earlier versions.',
    { count, name: to.name },
  );
  return confirm(question);
}

interface PlaceProps {
  kbs: KnowledgeBase[];
  initial: Chosen;
  children?: ComponentChildren;
}

export function PlaceFields({ kbs, initial, children }: PlaceProps): VNode {
  const [{ kb, repo = '' }, setChosen] = useState(initial);
  const choose = (change: Chosen): void => setChosen((chosen) => ({ ...chosen, ...change }));
  const asItIs: Choice[] = initial.kb === AS_IT_IS ? [[AS_IT_IS, t('Leave as it is')]] : [];
  // A repository is on offer only while it has memories.
  const repos = new Set([initial.repo ?? '', ...useRepoChoices()].filter((each) => each && each !== AS_IT_IS));
  const writable = kbs
    .filter(({ id, role }) => role !== 'reader' || id === initial.kb)
    .toSorted((a, b) => Number(b.is_default) - Number(a.is_default));
  const target = kbs.find(({ id }) => id === kb);
  return (
    <>
      <div class="side-by-side place">
        <Select
          label={t('Knowledge base')}
          name="kb"
          value={kb}
          choices={[...asItIs, ...writable.map(({ id, name }) => [id, name] as const)]}
          onChoose={(id) => choose({ kb: id })}
        />
        <Select
          label={t('Scope')}
          name="repo"
          value={repo}
          choices={[...asItIs, ['', t('Every repository')], ...repos]}
          onChoose={(chosen) => choose({ repo: chosen })}
        />
        {repos.has(repo) && (
          <Field
            key={repo}
            label={t('Branch')}
            name="branch"
            defaultValue={repo === initial.repo ? initial.branch : ''}
            placeholder={t('Every branch')}
            pattern="\S*"
          />
        )}
        {children}
      </div>
      {target && (
        <p class={target.visibility === 'private' ? 'quiet' : 'notice shares'} aria-live="polite">
          {audienceOf(target)}
        </p>
      )}
    </>
  );
}
