// Decides whether a hub is too old for this client. An old hub ignores request fields that it does not know, so it
// would export everything in place of one knowledge base, or create a key without its limits.
import { validate } from 'compare-versions';
import { MemhubError } from '../protocol/errors.ts';
import { PROCESS_ROUTES } from '../protocol/hub-process.ts';
import { isBootUri } from '../protocol/uris.ts';
import { isNewer, VERSION, VERSION_HEADER } from '../protocol/version.ts';
import { parseJson } from '../system/json.ts';
import type { HttpReply } from '../system/transport.ts';

const OLDEST_HUB = '0.2.0';
/** Builds from before the 0.2.0 release already had its number. They lack this capability. */
const OLDEST_HUB_CAPABILITY = 'users';

export const NO_CUES_NOTE =
  "The hub is too old to keep cues, so they are left out. To keep them, run `memhub update` on the hub's machine.";

/** Whether the reply's header shows a supported hub. Hubs up to 0.2.0 send no such header. */
export function isFromSupportedHub({ headers }: HttpReply): boolean {
  const version = headers[VERSION_HEADER];
  return typeof version === 'string' && !isTooOld(version);
}

/** Throws if `health` is the reply of a hub that is too old. Any other reply, such as a proxy's page, passes. */
export function requireSupportedHub(health: HttpReply, hubName: string): void {
  const hub = PROCESS_ROUTES.health.output.safeParse(parseJson(health.bytes.toString())).data;
  if (!hub || !validate(hub.version)) return;
  if (!isTooOld(hub.version) && hub.capabilities.includes(OLDEST_HUB_CAPABILITY)) return;
  const isEarlyBuild = !isTooOld(hub.version);
  throw new MemhubError(
    'wrong_hub',
    `The hub at ${hubName} runs ${isEarlyBuild ? 'an early build of ' : ''}memhub ${hub.version}, which is too old for this memhub (${VERSION}).`,
    `On the hub's machine, run \`memhub update${isEarlyBuild ? ' --force' : ''}\` and restart the hub.`,
  );
}

/** Whether an agent's request may be one that the hub should hold for approval. */
export function mayNeedApproval({ by_agent, kb, uri, supersedes, ref }: Record<string, unknown>): boolean {
  const isGuarded = (name: unknown): boolean => typeof name === 'string' && (isBootUri(name) || !name.includes('://'));
  return by_agent === true && (kb !== undefined || [uri, supersedes, ref].some(isGuarded));
}

export function requireApprovals({ capabilities }: { capabilities: string[] }, hubName: string): void {
  if (capabilities.includes('approvals')) return;
  throw new MemhubError(
    'forbidden',
    `This needs the user's approval, and the hub at ${hubName} is too old to ask for it. Nothing was changed.`,
    "The user can do it with the memhub command, or run `memhub update` on the hub's machine.",
  );
}

export function requireChanges({ capabilities }: { capabilities: string[] }, hubName: string): void {
  if (capabilities.includes('changes')) return;
  throw new MemhubError(
    'wrong_hub',
    `The hub at ${hubName} is too old to be followed from this machine.`,
    "Run `memhub update` on the hub's machine and restart it, or use it directly with `memhub setup --base-url URL`.",
  );
}

/** A hub that keeps none is not refused: a memory without its cues is better than no memory. */
export function keepsCues({ capabilities }: { capabilities: string[] }): boolean {
  return capabilities.includes('cues');
}

function isTooOld(version: string): boolean {
  return version !== VERSION && validate(version) && isNewer(OLDEST_HUB, version);
}
