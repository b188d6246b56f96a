// Decides whether a hub is too old for this client. An old hub ignores request fields that it does not know, so it
// would export everything in place of one knowledge base, or create a key without its limits.
import { validate } from 'compare-versions';
import { MemhubError } from '../protocol/errors.ts';
import { ROUTES } from '../protocol/routes.ts';
import { isNewer, VERSION, VERSION_HEADER } from '../protocol/version.ts';
import { parseJson } from '../system/json.ts';
import type { HttpReply } from '../system/transport.ts';

const OLDEST_HUB = '0.2.0';
/** Builds from before the 0.2.0 release already had its number. They lack this capability. */
const OLDEST_HUB_CAPABILITY = 'users';

/** Whether the reply's header shows a supported hub. Hubs up to 0.2.0 send no such header. */
export function isFromSupportedHub({ headers }: HttpReply): boolean {
  const version = headers[VERSION_HEADER];
  return typeof version === 'string' && !isTooOld(version);
}

/** Throws if `health` is the reply of a hub that is too old. Any other reply, such as a proxy's page, passes. */
export function requireSupportedHub(health: HttpReply, hubName: string): void {
  const hub = ROUTES.health.output.safeParse(parseJson(health.bytes.toString())).data;
  if (!hub || !validate(hub.version)) return;
  if (!isTooOld(hub.version) && hub.capabilities.includes(OLDEST_HUB_CAPABILITY)) return;
  const isEarlyBuild = !isTooOld(hub.version);
  throw new MemhubError(
    'wrong_hub',
    `The hub at ${hubName} runs ${isEarlyBuild ? 'an early build of ' : ''}memhub ${hub.version}, which is too old for this memhub (${VERSION}).`,
    `On the hub's machine, run \`memhub update${isEarlyBuild ? ' --force' : ''}\` and restart the hub.`,
  );
}

function isTooOld(version: string): boolean {
  return version !== VERSION && validate(version) && isNewer(OLDEST_HUB, version);
}
