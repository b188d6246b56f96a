// The team's hub that this machine follows, beside the local hub that it works with.
import { fingerprint } from '../../system/hash.ts';
import { identityOf, localStore, readCredentials, type RemoteTarget, savedKeyFor, type Target } from '../target.ts';

export interface Team {
  /** It has no key after a logout. */
  target: RemoteTarget;
  /** The user's private knowledge bases are kept in step too. */
  syncsPrivate: boolean;
}

export function readTeam(): Team | undefined {
  const saved = readCredentials();
  const { team_url: url, team_syncs_private: syncsPrivate } = saved;
  return url ? { target: { kind: 'remote', url, key: savedKeyFor(url, saved) }, syncsPrivate } : undefined;
}

/** Only the saved store follows the team: any other may be a server's, or a colleague's. */
export function teamFollowedBy(target: Target): Team | undefined {
  return target.kind === 'local' && target.store === localStore({}, {}) ? readTeam() : undefined;
}

export function identityOfTeam(team?: Team): string {
  return team ? fingerprint(`${identityOf(team.target)} ${team.syncsPrivate}`) : '';
}
