// `memhub setup --docker`: starts a team's hub, and signs this machine in as its first admin.
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { HubClient } from '../../client/hub-client.ts';
import { checkKey } from '../../client/login.ts';
import { displayPath, homePath } from '../../client/paths.ts';
import { resolveTarget } from '../../client/target.ts';
import type { NewApiKey } from '../../protocol/accounts.ts';
import { messageOf } from '../../protocol/errors.ts';
import { normaliseSite } from '../../protocol/release.ts';
import { CONSOLE_PATH } from '../../protocol/sign-in.ts';
import {
  backUpIfOutdated,
  firstAdminToken,
  hubAddresses,
  inHub,
  isHubUp,
  startContainers,
} from '../../self/docker/containers.ts';
import { type DockerAddress, writeEnvFile } from '../../self/docker/env-file.ts';
import { hasDockerHub, writeDockerFiles } from '../../self/docker/files.ts';
import { quoteForSh } from '../../system/shell-quote.ts';
import { isLoopback } from '../../system/transport.ts';
import { usageError } from '../parse.ts';
import type { Session } from '../session.ts';
import { clientFor, type ConnectedHub, type SignIn } from '../sign-in.ts';
import { messages, showProgress } from '../terminal.ts';

export const DOCKER_OPTIONS = {
  docker: { type: 'boolean', description: "Start a team's hub with PostgreSQL in Docker, and use it" },
  'public-url': { type: 'string', valueHint: 'URL', description: 'With --docker: the address that colleagues use' },
  listen: { type: 'string', valueHint: 'IP', description: 'With --docker: where to listen (default: 127.0.0.1)' },
  port: { type: 'string', valueHint: 'N', description: 'With --docker: the port (default: 3100, or a free one)' },
} as const;

export interface DockerHub {
  folder: string;
  /** The address for colleagues, if they can reach the hub. */
  public_url?: string;
  /** The one-time link for its first admin, while it has none. */
  setup_url?: string;
  next_steps: string[];
}

type DockerArgs = { docker?: boolean; local?: boolean; listen?: string; port?: string; 'public-url'?: string };

export function dockerAddressFrom(args: DockerArgs, { flags, env }: Session['caller']): DockerAddress {
  const { docker, local, listen: host, port, 'public-url': publicUrl } = args;
  if (docker && (local || flags.baseUrl || flags.apiKey || flags.store || env.MEMHUB_BASE_URL || env.MEMHUB_STORE))
    throw usageError(
      '--docker starts a hub of its own.',
      'Leave out --local, --base-url, --api-key and --store, and unset MEMHUB_BASE_URL and MEMHUB_STORE.',
    );
  if (!docker && (host || port || publicUrl))
    throw usageError('--public-url, --listen and --port go with --docker.', 'For an existing hub, give --base-url.');
  if (host !== undefined && (!isIP(host) || host.includes('%')))
    throw usageError(`--listen takes an IP address, not "${host}".`, 'For example: --listen 0.0.0.0');
  if (port !== undefined && !(/^[1-9]\d*$/.test(port) && Number(port) <= 65_535))
    throw usageError(`--port takes a number from 1 to 65535, not "${port}".`, 'For example: --port 3100');
  return { host, port: port ? Number(port) : undefined, publicUrl: publicUrl && normaliseSite(publicUrl) };
}

export async function startDockerHub(
  address: DockerAddress,
  signIn: SignIn,
): Promise<ConnectedHub & { docker: DockerHub }> {
  showProgress('Starting the hub in Docker. The first time, this downloads two images…');
  if (hasDockerHub()) await backUpIfPossible();
  await writeEnvFile(address);
  const merges = writeDockerFiles();
  await startContainers();

  const { url, publicUrl } = await hubAddresses();
  const reached = await keyFor(url, signIn);
  const public_url = publicUrl ?? (isLoopback(new URL(url)) ? undefined : url);
  const setup_url = await firstAdminLink(reached.hub, public_url ?? url);
  const next_steps = [
    ...merges,
    ...(setup_url
      ? [
          "To become the hub's first admin, open this link within a day:",
          `  ${setup_url}`,
          'To make a place for what the team shares, run:',
          '  memhub kb create team --visibility team --team-role writer',
        ]
      : []),
    ...(public_url
      ? [
          'Add each colleague with `memhub user add NAME`. They open their link, and run:',
          `  curl -fsSL ${quoteForSh(`${public_url}/cli/install.sh`)} | sh`,
          `  memhub setup --team ${quoteForSh(public_url)}`,
        ]
      : ['Colleagues need an address that reaches this hub: run `memhub setup --docker --public-url URL`.']),
  ];
  return { ...reached, docker: { folder: homePath('docker'), public_url, setup_url, next_steps } };
}

/** A failed backup is only a warning, because `setup --docker` is also how a broken hub is repaired. */
async function backUpIfPossible(): Promise<void> {
  try {
    if (await isHubUp()) await backUpIfOutdated();
  } catch (error) {
    showProgress();
    messages.warn(`Continuing without a backup of the hub in ${displayPath(homePath('docker'))}. ${messageOf(error)}`);
  }
}

async function keyFor(url: string, { env, timeoutMs }: SignIn): Promise<ConnectedHub> {
  const known = new HubClient(resolveTarget({ baseUrl: url }, env), timeoutMs);
  if (known.target.key && (await checkKey(known)).me) return { hub: known, isFromSignIn: false };
  if (known.target.key?.source === 'env') messages.warn('MEMHUB_API_KEY is set, and applies in place of a saved key.');
  const { api_key } = await inHub<NewApiKey>('key', 'create', `setup on ${hostname()}`);
  return { hub: clientFor(url, api_key, timeoutMs), isFromSignIn: true };
}

async function firstAdminLink(hub: HubClient, baseUrl: string): Promise<string | undefined> {
  const { items } = await hub.call('listUsers', { limit: 1000 });
  if (items.some(({ role, has_password }) => role === 'admin' && has_password)) return undefined;
  const printed = await firstAdminToken();
  const isLive = printed && (await hub.call('readLink', { token: printed }).then(Boolean, () => false));
  // The hub prints a link only as it starts, which may have been days ago.
  const token = isLive ? printed : await passwordToken(hub);
  return `${baseUrl}${CONSOLE_PATH}#/link/${token}`;
}

async function passwordToken(hub: HubClient): Promise<string | undefined> {
  const { user } = await hub.call('me', {});
  return (await hub.call('resetPassword', { user: user.id })).url.split('/').at(-1);
}
