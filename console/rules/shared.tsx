// What rules on commands and rules on events have in common.
import type { VNode } from 'preact';
import type { EventRule } from '../../src/protocol/event-rules.ts';
import type { Rule } from '../../src/protocol/rules.ts';
import { hasCode } from '../api.ts';
import { type Phrase, t } from '../language.ts';
import { Select } from '../ui/controls.tsx';
import { useRepoChoices } from '../ui/filters.tsx';

export const REFRESH_MS = 5000;

export const EVENTS: Record<EventRule['on'], Phrase> = {
  stop: 'A turn ends',
  session_start: 'A session starts',
  session_end: 'A session ends',
  prompt: 'A prompt is sent',
  pre_exec: 'Before a command',
  post_exec: 'After a command',
};

export function scopeOf({ repos: [repo], branch }: Pick<Rule, 'repos' | 'branch'>): string {
  return repo ? [repo, branch].filter(Boolean).join(' @ ') : t('Every repository');
}

export function ScopeChoice(): VNode {
  return <Select label={t('Scope')} name="repo" choices={[['', t('Every repository')], ...useRepoChoices()]} />;
}

/** The hub says whether a rule is in the way, since the list on screen may be stale. A refusal keeps the form filled in. */
export async function addOrAsk<Added>(
  add: (replace: boolean) => Promise<Added>,
  question: () => string | Promise<string>,
): Promise<Added> {
  try {
    return await add(false);
  } catch (error) {
    if (!hasCode(error, 'conflict')) throw error;
  }
  if (confirm(await question())) return add(true);
  throw new Error(t('Nothing was added. The earlier rule stays.'));
}
