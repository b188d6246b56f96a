// Chooses the hub and the agents for `memhub setup`, by asking where there is a terminal. Nothing is written here.
import type { Host } from '../../agents/host.ts';
import { HOSTS } from '../../agents/hosts/index.ts';
import { isDetected } from '../../agents/machine.ts';
import { findOriginHub } from '../../client/origin-hub.ts';
import type { Env } from '../../client/paths.ts';
import { localStore, normaliseUrl, type RemoteTarget, resolveTarget, type Target } from '../../client/target.ts';
import { type Team, teamFollowedBy } from '../../client/team/team.ts';
import type { Session } from '../session.ts';
import { askSecret, askText, chooseMany, chooseOne } from '../terminal.ts';

export interface HubChoice {
  target: Target;
  /** The user picked the local hub, over any other. */
  leavesRemote: boolean;
  /** The hub in Docker is not started yet. Until then, `target` is the hub in use. */
  inDocker?: boolean;
  /** The team that the local hub is to follow. */
  team?: Team;
}

interface HubFlags {
  local?: boolean;
  docker?: boolean;
  team?: string;
  /** Undefined keeps it as it is. */
  syncsPrivate?: boolean;
}

export async function chooseHub(
  current: Target,
  args: HubFlags,
  { caller: { flags, env }, interactive }: Pick<Session, 'caller' | 'interactive'>,
): Promise<HubChoice> {
  const inDocker = { target: current, leavesRemote: false, inDocker: true };
  const joined = teamFollowedBy(current);
  const remoteAt = (baseUrl: string): RemoteTarget =>
    resolveTarget({ baseUrl, apiKey: flags.apiKey }, env) as RemoteTarget;
  const wasPrivateSynced = ({ url }: RemoteTarget): boolean => joined?.target.url === url && joined.syncsPrivate;
  const following = (
    target: RemoteTarget,
    syncsPrivate = args.syncsPrivate ?? wasPrivateSynced(target),
  ): HubChoice => ({
    target: { kind: 'local', store: localStore(flags, env) },
    leavesRemote: false,
    team: { target, syncsPrivate },
  });

  if (args.team !== undefined) return following(remoteAt(normaliseUrl(args.team)));
  if (args.docker) return inDocker;
  if (args.local || flags.store) return { target: flags.store ? current : localTarget(env), leavesRemote: true };
  if (joined && (!interactive || env.MEMHUB_STORE || args.syncsPrivate !== undefined))
    return following(remoteAt(joined.target.url));
  if (flags.baseUrl || env.MEMHUB_BASE_URL || env.MEMHUB_STORE) return { target: current, leavesRemote: false };

  const origin = current.kind === 'local' && !joined ? await findOriginHub(env) : undefined;
  const known = joined?.target ?? (origin?.declined ? undefined : origin);
  const likeliest = known ? remoteAt(known.url) : current;
  if (!interactive) return { target: likeliest, leavesRemote: false };
  const target = await askForHub(likeliest, origin ? 'memhub was installed from it' : 'in use now', env);
  if (target === 'docker') return inDocker;
  if (target.kind === 'local') return { target, leavesRemote: true };
  const use = await askHowToUse(target === current ? 'directly' : wasPrivateSynced(target) ? 'all' : 'shared');
  return use === 'directly' ? { target, leavesRemote: false } : following(target, use === 'all');
}

/** If `likeliest` is a remote hub, it is the first choice, with `reason` as its hint. */
async function askForHub(likeliest: Target, reason: string, env: Env): Promise<Target | 'docker'> {
  const choices = [
    ...(likeliest.kind === 'remote' ? [{ value: 'likeliest', label: `On ${likeliest.url}`, hint: reason }] : []),
    { value: 'local', label: 'On this machine', hint: 'no account; nothing leaves it' },
    { value: 'remote', label: 'On an existing hub', hint: 'you need its address, and an account or an API key' },
    { value: 'docker', label: 'In Docker', hint: 'a hub for your team, with PostgreSQL, on this machine' },
  ];
  const choice = await chooseOne('Where should memories be kept?', choices, choices[0]!.value);
  if (choice === 'docker') return choice;
  if (choice === 'likeliest') return likeliest;
  if (choice === 'local') return localTarget(env);
  const baseUrl = normaliseUrl(
    await askText("The hub's address", likeliest.kind === 'remote' ? likeliest.url : undefined),
  );
  const otherwise = resolveTarget({ baseUrl }, env).key ? 'keep the current one' : 'sign in';
  return resolveTarget({ baseUrl, apiKey: await askSecret(`API key, or Enter to ${otherwise}`) }, env);
}

function askHowToUse(initial: 'shared' | 'all' | 'directly'): Promise<string> {
  const choices = [
    { value: 'shared', label: 'Only what I share', hint: 'recall runs on this machine, and works offline' },
    { value: 'all', label: 'Also my private notes', hint: 'still private; my other machines get them' },
    { value: 'directly', label: 'Everything, prompts too', hint: 'nothing is kept here; for CI and thin clients' },
  ];
  return chooseOne('What should go to that hub?', choices, initial);
}

function localTarget(env: Env): Target {
  return { kind: 'local', store: localStore({}, env) };
}

export async function askForHosts(): Promise<Host[]> {
  const detected = HOSTS.filter(isDetected);
  if (detected.length === 0) return [];
  const choices = HOSTS.map((host) => ({
    value: host.id,
    label: host.name,
    hint: detected.includes(host) ? 'found' : 'not found',
  }));
  const chosen = await chooseMany(
    'Which agents should share the memory? (Space selects, Enter confirms)',
    choices,
    detected.map((host) => host.id),
  );
  return HOSTS.filter((host) => chosen.includes(host.id));
}
