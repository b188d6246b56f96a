// Whoever can commit can write a repository's memories, so they take only the places that the user's other notes leave.
import { LIMITS } from '../../protocol/limits.ts';
import { GIT_KB } from '../../protocol/uris.ts';
import { type View, withoutGit } from '../memory/scopes.ts';
import type { Candidate } from './candidates.ts';

export function isFromGit({ memory }: Candidate): boolean {
  return memory.kb_id === GIT_KB;
}

/** Where files lead the list, they may have crowded other notes out of it, so those are looked up again by themselves. */
export async function ownFirst(view: View, find: (view: View) => Promise<Candidate[]>): Promise<Candidate[]> {
  const found = await find(view);
  if (!found.slice(0, LIMITS.recalledMemories).some(isFromGit)) return found;
  return [...(await find(withoutGit(view))), ...found.filter(isFromGit)];
}
