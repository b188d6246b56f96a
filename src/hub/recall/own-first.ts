// Whoever can commit can write a repository's memories, so the user's other notes choose their places first.
import { LIMITS } from '../../protocol/limits.ts';
import { GIT_KB } from '../../protocol/uris.ts';
import { type View, withoutGit } from '../memory/scopes.ts';
import type { Candidate } from './candidates.ts';

/** By this much, the best file must outscore the note in the last place to take it. Else chance matches would hide it. */
const CLEAR_LEAD = 0.3;

export function isFromGit({ memory }: Candidate): boolean {
  return memory.kb_id === GIT_KB;
}

/** Where files lead the list, they may have crowded other notes out of it, so those are looked up again by themselves. */
export async function ownFirst(view: View, find: (view: View) => Promise<Candidate[]>): Promise<Candidate[]> {
  const found = await find(view);
  if (!found.slice(0, LIMITS.recalledMemories).some(isFromGit)) return found;
  const [own, [best, ...files]] = [await find(withoutGit(view)), found.filter(isFromGit)];
  const last = LIMITS.recalledMemories - 1;
  const place = best!.score > (own[last]?.score ?? 1) + CLEAR_LEAD ? last : own.length;
  return [...own.toSpliced(place, 0, best!), ...files];
}
