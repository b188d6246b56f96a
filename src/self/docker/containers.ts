// The hub's and the database's containers: starting them, asking them, and taking them down.
import { isIPv6 } from 'node:net';
import { activeProgram } from '../../client/program.ts';
import { describeError, MemhubError } from '../../protocol/errors.ts';
import { normaliseSite } from '../../protocol/release.ts';
import { compose, lastLines } from './compose.ts';
import { dockerHubVersion } from './files.ts';

const WAIT_SECONDS = '180';
const HUB_PORT = 3100;
const LINK_TOKEN = /#\/link\/([\w-]+)/g;

interface HubService {
  ports?: { target: number; published?: string | number; host_ip?: string }[];
  environment?: { MEMHUB_PUBLIC_URL?: string };
}

export async function isHubUp(): Promise<boolean> {
  return (await compose('ps', '--quiet', 'hub')).trim() !== '';
}

/** Builds the image, replaces what has changed, and waits until the hub is ready. */
export async function startContainers(): Promise<void> {
  try {
    await compose('up', '--build', '--detach', '--wait', '--wait-timeout', WAIT_SECONDS);
  } catch (error) {
    const { code, message, hint } = describeError(error);
    // Compose says only that a container has exited, and not why.
    const log = lastLines(await hubLog('--tail', '5').catch(() => ''));
    const isPortTaken = /port is already allocated|address already in use/i.test(message);
    const advice = isPortTaken ? 'Choose another port: `memhub setup --docker --port N`.' : hint;
    throw new MemhubError(code, log ? `${message}\nThe hub's log ends:\n${log}` : message, advice);
  }
}

export async function removeContainers({ deleteData }: { deleteData: boolean }): Promise<void> {
  await compose('down', '--remove-orphans', '--rmi', 'local', ...(deleteData ? ['--volumes'] : []));
}

/** Runs memhub inside the hub's container, where it has the owner's key. */
export async function inHub<Result>(...args: string[]): Promise<Result> {
  return JSON.parse(await compose('exec', '-T', 'hub', 'memhub', '--json', ...args));
}

/** On PostgreSQL a migration makes no copy of its own. Returns the backup's path in the container. */
export async function backUpIfOutdated(): Promise<string | undefined> {
  if (dockerHubVersion() === activeProgram().version) return undefined;
  return (await inHub<{ path: string }>('store', 'backup')).path;
}

/** The hub's addresses from the resolved Compose config, which includes the user's overrides. */
export async function hubAddresses(): Promise<{ url: string; publicUrl?: string }> {
  const { services } = JSON.parse(await compose('config', '--format', 'json')) as { services: { hub?: HubService } };
  const { ports = [], environment } = services.hub ?? {};
  // Compose prints each $ doubled.
  const named = environment?.MEMHUB_PUBLIC_URL?.replaceAll('$$', '$');
  const publicUrl = named ? normaliseSite(named) : undefined;
  const { published, host_ip = '0.0.0.0' } = ports.find(({ target }) => target === HUB_PORT) ?? {};
  const host = host_ip === '0.0.0.0' ? '127.0.0.1' : host_ip === '::' ? '::1' : host_ip;
  const url = published ? normaliseSite(`http://${isIPv6(host) ? `[${host}]` : host}:${published}`) : publicUrl;
  if (url) return { url, publicUrl };
  throw new MemhubError('docker_failed', 'The hub publishes no port.', 'Publish 3100 again, or give --public-url.');
}

/** The token of the first-admin link that the hub logged at its last start. */
export async function firstAdminToken(): Promise<string | undefined> {
  return [...(await hubLog()).matchAll(LINK_TOKEN)].at(-1)?.[1];
}

function hubLog(...options: string[]): Promise<string> {
  return compose('logs', '--no-color', '--no-log-prefix', ...options, 'hub');
}
