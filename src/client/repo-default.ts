// Where a save goes that names no knowledge base, if the user has chosen one for this repository.
import type { RepoDefault } from '../protocol/repos.ts';
import type { RouteInput } from '../protocol/routes.ts';
import { isNoteUri } from '../protocol/uris.ts';
import { readOutage } from './outage.ts';
import type { Workspace } from './workspace.ts';

const ASK_MS = 3000;
const NONE: RepoDefault = { kb: null };

export const LOST_DEFAULT_NOTE =
  "It is private, since you can no longer write to this repository's default knowledge base. See `memhub kb default`.";

/** Only a new, plain note of the repository follows the choice. In any doubt it stays private. */
export async function defaultKbFor(
  { hub, place, root }: Workspace,
  { kb, uri, scope, pinned, supersedes }: RouteInput<'saveMemory'>,
): Promise<RepoDefault> {
  const isOfRepo = root && !place.is_home && scope !== 'global' && scope !== 'branch';
  const isPlain = !kb && !pinned && !supersedes && (!uri || isNoteUri(uri));
  if (!isOfRepo || !isPlain || readOutage(hub.target)) return NONE;
  return hub.call('getRepoDefault', { ...place, uri }, { timeoutMs: ASK_MS }).catch(() => NONE);
}
