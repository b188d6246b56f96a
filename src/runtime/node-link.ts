// The node link: the Runtime's WebSocket to the hub, which carries heartbeats and tasks. Users know it as the "gateway".
import { setTimeout as sleep } from 'node:timers/promises';
import { OWNER_KEY } from '../protocol/accounts.ts';
import { HubClient } from '../client/hub-client.ts';
import { ensureLocalHub, findLocalHub } from '../client/local-hub.ts';
import { machineFingerprint } from '../client/machine.ts';
import { drain } from '../client/outbox.ts';
import { refreshRules } from '../client/rules-cache.ts';
import { hubNameOf, identityOf, resolveTarget, type Target } from '../client/target.ts';
import { identityOfTeam, type Team, teamFollowedBy } from '../client/team/team.ts';
import { messageOf } from '../protocol/errors.ts';
import { fingerprint } from '../system/hash.ts';
import type { Log } from '../system/log.ts';
import { hubOf } from '../system/store-files.ts';
import { nodeLinkUrl, runConnection } from './node-connection.ts';
import type { RuntimeDetails, RuntimeOptions } from './state.ts';
import type { TaskRunner } from './tasks/runner.ts';

const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 15_000;
/** Looking for a stopped local hub costs one file read. */
const LOCAL_PAUSE_MS = 500;
const CATCH_UP_TIMEOUT_MS = 10_000;

export type NodeStatus = Omit<RuntimeDetails, 'socket' | 'team'>;

export function currentTarget(): Target {
  return resolveTarget({}, process.env);
}

export function currentTeam(): Team | undefined {
  return teamFollowedBy(currentTarget());
}

/** Built from the API key and the machine. A local hub's key changes at each start, so its store is used instead. */
export function nodeKeyOf(target: Target, { nodeKey }: RuntimeOptions): string {
  return nodeKey ?? `${target.key ? fingerprint(target.key.value) : identityOf(target)}-${machineFingerprint()}`;
}

/** Connects to whichever hub is in use, and reconnects with back-off for as long as the Runtime runs. */
export async function keepConnected(
  options: RuntimeOptions,
  tasks: TaskRunner,
  report: (state: NodeStatus) => void,
  log: Log,
  /** Told of the local hub's changes, while there is a team. */
  onLocalChange: (kbs?: string[]) => void,
): Promise<never> {
  let pauseMs = FIRST_PAUSE_MS;
  let node_key = '';
  let lastError: string | undefined;
  for (let isFirst = true; ; isFirst = false) {
    let error: string;
    try {
      const target = currentTarget();
      const team = currentTeam()?.target;
      // One machine has one node key, on both of its hubs.
      node_key = nodeKeyOf(team?.key ? team : target, options);
      const hub = await findEndpoint(target, isFirst);
      if (!hub) pauseMs = LOCAL_PAUSE_MS;
      const url = hub && nodeLinkUrl((!team && options.gateway) || hub.url);
      const onAlive = (session_id: string): void => {
        [pauseMs, lastError] = [FIRST_PAUSE_MS, undefined];
        report({ node_key, gateway: { connected: true, url: url?.href, session_id } });
        refreshRulesAndDrainOutbox(target, log).catch((failure) => log(`catching up: ${messageOf(failure)}`));
      };
      const onChanged = team && onLocalChange;
      error = url
        ? await untilHubsChange((signal) =>
            runConnection({
              url,
              key: hub.key,
              nodeKey: node_key,
              hub: hubNameOf(target),
              tasks,
              signal,
              onAlive,
              onChanged,
            }),
          )
        : 'the local hub is stopped';
    } catch (failure) {
      error = messageOf(failure);
    }
    if (error !== lastError) log(`gateway: ${error}`);
    lastError = error;
    report({ node_key, gateway: { connected: false, error } });
    await sleep(pauseMs * (0.75 + Math.random() / 2));
    pauseMs = Math.min(MAX_PAUSE_MS, pauseMs * 2);
  }
}

/** Restarts a local hub that crashed. One that the user stopped stays stopped until a real request needs it. */
async function findEndpoint(target: Target, mayStart: boolean): Promise<{ url: string; key?: string } | undefined> {
  if (target.kind === 'remote') return { url: target.url, key: target.key?.value };
  const hub =
    mayStart || (await hubOf(target.store).hasCrashed())
      ? await ensureLocalHub(target.store)
      : await findLocalHub(target.store);
  if (!hub || !target.key) return hub;
  // The client falls back on the owner's key if this hub does not know the given one.
  const { key } = await new HubClient(target, CATCH_UP_TIMEOUT_MS, { startsLocalHub: false }).call('me', {});
  return { url: hub.url, key: key.id === OWNER_KEY.id ? hub.key : target.key.value };
}

/** Aborts the work when a login or a logout changes the hub, the team or a key. */
export async function untilHubsChange<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
  const identify = (): string => identityOf(currentTarget()) + identityOfTeam(currentTeam());
  const before = identify();
  const abort = new AbortController();
  const watch = setInterval(() => {
    try {
      if (identify() !== before) abort.abort();
    } catch {
      abort.abort();
    }
  }, 1000);
  return work(abort.signal).finally(() => clearInterval(watch));
}

async function refreshRulesAndDrainOutbox(target: Target, log: Log): Promise<void> {
  const hub = new HubClient(target, CATCH_UP_TIMEOUT_MS, { startsLocalHub: false });
  await refreshRules(hub);
  const { sent, failed } = await drain(hub);
  if (sent + failed > 0) log(`outbox: ${sent} sent, ${failed} refused`);
}
