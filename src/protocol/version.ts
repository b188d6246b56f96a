import { compareVersions } from 'compare-versions';

export const VERSION: string = BUILD_VERSION;

/** Every reply of a hub after 0.2.0 gives the hub's version in this header. */
export const VERSION_HEADER = 'memhub-version';

export function isNewer(version: string, than: string): boolean {
  return compareVersions(version, than) > 0;
}
