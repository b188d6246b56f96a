/** Starts with `mh_` like every memhub key, so that the same pattern masks it. */
export const GATEWAY_KEY_PREFIX = 'mh_gw_';

/** A full key may begin with the same letters by chance, but is shorter. */
const GATEWAY_KEY = new RegExp(`^${GATEWAY_KEY_PREFIX}[\\w-]{43}$`);

/** Whether a key works only for the LLM proxy. */
export function isGatewayKey(key: string | undefined): boolean {
  return GATEWAY_KEY.test(key?.trim() ?? '');
}
