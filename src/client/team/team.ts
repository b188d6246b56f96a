// The team's hub that this machine follows, beside the local hub that it works with.
import { fingerprint } from '../../system/hash.ts';
import { readJsonFile } from '../json-file.ts';
import { homePath } from '../paths.ts';
import { identityOf, normaliseUrl, type Target } from '../target.ts';

export interface Team {
  /** It has no key after a logout. */
  target: Extract<Target, { kind: 'remote' }>;
  /** The user's private knowledge bases are kept in step too. */
  syncsPrivate: boolean;
}

/** From `credentials.json`. It counts only while the local hub is in use. */
export function readTeam(): Team | undefined {
  const { team_url, team_api_key, team_syncs_private } = readJsonFile(homePath('credentials'));
  if (typeof team_url !== 'string' || !team_url.trim()) return undefined;
  const value = typeof team_api_key === 'string' ? team_api_key.trim() : '';
  return {
    target: { kind: 'remote', url: normaliseUrl(team_url), key: value ? { value, source: 'credentials' } : undefined },
    syncsPrivate: team_syncs_private === true,
  };
}

export function identityOfTeam(team?: Team): string {
  return team ? fingerprint(`${identityOf(team.target)} ${team.syncsPrivate}`) : '';
}
