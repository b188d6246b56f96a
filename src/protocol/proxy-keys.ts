/** Starts with `mh_` like every memhub key, so that the same pattern masks it. */
export const PROXY_KEY_PREFIX = 'mh_gw_';

/** A full key may begin with the same letters by chance, but is shorter. */
const PROXY_KEY = new RegExp(`^${PROXY_KEY_PREFIX}[\\w-]{43}$`);

/** Whether a key works only for the LLM proxy. */
export function isProxyKey(key: string | undefined): boolean {
  return PROXY_KEY.test(key?.trim() ?? '');
}
