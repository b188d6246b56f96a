// Whether a knowledge base's name means the repository's files.
import { attempt } from 'es-toolkit';
import { MemhubError } from '../../protocol/errors.ts';
import { isGitKb } from '../../protocol/uris.ts';
import { readState, writeState } from '../../system/files.ts';
import { fingerprint } from '../../system/hash.ts';
import type { HubClient } from '../hub-client.ts';
import { stateFile } from '../paths.ts';
import { identityOf } from '../target.ts';

const ASK_MS = 5000;

/**
 * The one place that decides it. A knowledge base on the hub that is called `git` keeps its name, so that what was
 * private there never lands in a file. While the hub is away, its last answer holds.
 */
export async function goesToFile(hub: HubClient, kb: string | undefined): Promise<boolean> {
  if (!isGitKb(kb)) return false;
  const wasTaken = readState<boolean>(recordOf(hub)) ?? false;
  const isTaken = await hub.call('getKnowledgeBase', { kb }, { timeoutMs: ASK_MS }).then(
    () => true,
    (error) => {
      const code = error instanceof MemhubError && error.code;
      // Several of that name are invalid input.
      return code === 'invalid_input' || (code !== 'not_found' && wasTaken);
    },
  );
  if (isTaken !== wasTaken) attempt(() => writeState(recordOf(hub), isTaken));
  return !isTaken;
}

/** For one that was just made or renamed, since the hub may be away at the next save. */
export function noteKbName(hub: HubClient, name: string | undefined): void {
  if (isGitKb(name)) writeState(recordOf(hub), true);
}

function recordOf({ target }: HubClient): string {
  return stateFile(`kb-named-git-${fingerprint(identityOf(target))}`);
}
