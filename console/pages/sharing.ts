// Who reads a knowledge base, and in which role, as the console names it.
import type { MemberRole } from '../../src/protocol/accounts.ts';
import type { KnowledgeBase, KnowledgeBaseDraft } from '../../src/protocol/documents.ts';
import { hasCode } from '../api.ts';
import { type Phrase, t } from '../language.ts';
import type { Choice } from '../ui/controls.tsx';

/** Visibility and the team's role, as one choice. The narrowest comes first, and is a form's default. */
export const SHARING = {
  'Only its owner': { visibility: 'private' },
  'Its members': { visibility: 'members' },
  'Everyone reads': { visibility: 'team', team_role: 'reader' },
  'Everyone reads and writes': { visibility: 'team', team_role: 'writer' },
} satisfies Partial<Record<Phrase, Partial<KnowledgeBaseDraft>>>;
export type Sharing = keyof typeof SHARING;
export const SHARINGS = Object.keys(SHARING) as Sharing[];

export const ROLES: MemberRole[] = ['reader', 'writer', 'owner'];

export function choicesOf<Name extends Phrase>(names: Name[]): Choice<Name>[] {
  return names.map((name) => [name, t(name)]);
}

export function sharingOf({ visibility, team_role }: KnowledgeBase): Sharing {
  if (visibility === 'team') return team_role === 'writer' ? 'Everyone reads and writes' : 'Everyone reads';
  return visibility === 'members' ? 'Its members' : 'Only its owner';
}

/** A change that was refused as outdated also reloads, so that the page shows what changed. */
export async function thenReload(change: Promise<unknown>, reload: () => void): Promise<void> {
  try {
    await change;
    reload();
  } catch (error) {
    if (hasCode(error, 'conflict')) reload();
    throw error;
  }
}
