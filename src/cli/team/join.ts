// Checks and saves a team's hub, for `setup --team` and `login`.
import type { HubClient } from '../../client/hub-client.ts';
import { requireChanges } from '../../client/hub-version.ts';
import { findLocalHub } from '../../client/local-hub.ts';
import { checkNewKey, isRejected, type KeyCheck, saveConnection } from '../../client/login.ts';
import { loadSettings } from '../../client/settings.ts';
import { localStore, normaliseUrl, readCredentials, type RemoteTarget } from '../../client/target.ts';
import { describeError, MemhubError } from '../../protocol/errors.ts';
import { isLoopback } from '../../system/transport.ts';
import { leaveTeamAndSay } from './leave.ts';

/** A key that the hub refuses is not saved; one that could not be checked is. */
export async function joinTeam(hub: HubClient, isFromSignIn: boolean, syncsPrivate: boolean): Promise<KeyCheck> {
  const target = hub.target as RemoteTarget;
  const check = await checkMembership(hub).catch((error) => ({ error: describeError(error) }));
  if (isRejected(check)) return check;
  if (readCredentials().team_url !== target.url) await leaveTeamAndSay();
  saveConnection(target, check, isFromSignIn, { syncsPrivate });
  return check;
}

async function checkMembership(hub: HubClient): Promise<KeyCheck> {
  const { url } = hub.target as RemoteTarget;
  const check = await checkNewKey(hub);
  if (!check.me) return check;
  if (check.me.key.kb_id) {
    const hint = `Sign in without it, or use that hub directly: memhub setup --base-url ${url}`;
    throw new MemhubError('auth_failed', 'A key that is limited to one knowledge base cannot follow a team.', hint);
  }
  if (await isLocalHub(url))
    throw new MemhubError('wrong_hub', `${url} is this machine's own hub.`, 'Here, run `memhub setup --local`.');
  requireChanges(await hub.call('health', {}), url);
  return check;
}

async function isLocalHub(url: string): Promise<boolean> {
  const local = await findLocalHub(localStore({}, process.env));
  if (!local) return false;
  const { public_url } = (await loadSettings(process.env)).settings;
  const address = new URL(url);
  // A hub that was started on demand is nobody's server, whatever the setting says.
  const isPublic = !local.on_demand && public_url !== undefined && normaliseUrl(public_url) === url;
  return isPublic || (isLoopback(address) && address.port === new URL(local.url).port);
}
