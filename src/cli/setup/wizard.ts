// The two questions of `memhub setup`. Nothing is written here.
import type { Host } from '../../agents/host.ts';
import { HOSTS } from '../../agents/hosts/index.ts';
import { isDetected } from '../../agents/machine.ts';
import type { Env } from '../../client/paths.ts';
import { localStore, normaliseUrl, resolveTarget, type Target } from '../../client/target.ts';
import { askSecret, askText, chooseMany, chooseOne } from '../terminal.ts';

export async function askForHub(current: Target, env: Env): Promise<Target> {
  const choices = [
    { value: 'local', label: 'On this machine', hint: 'no account; nothing leaves it' },
    { value: 'remote', label: 'On an existing hub', hint: 'you need its address and an API key' },
  ];
  if ((await chooseOne('Where should memories be kept?', choices, current.kind)) === 'local') return localTarget(env);
  const baseUrl = normaliseUrl(await askText("The hub's address", current.kind === 'remote' ? current.url : undefined));
  const hasKey = resolveTarget({ baseUrl }, env).key !== undefined;
  return resolveTarget(
    { baseUrl, apiKey: await askSecret(hasKey ? 'API key, or Enter to keep the current one' : 'API key') },
    env,
  );
}

export function localTarget(env: Env): Target {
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
    'Which agents should share the memory? (space ticks, Enter goes on)',
    choices,
    detected.map((host) => host.id),
  );
  return HOSTS.filter((host) => chosen.includes(host.id));
}
