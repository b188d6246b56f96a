import { compareVersions } from 'compare-versions';

export const VERSION: string = BUILD_VERSION;

export function isNewer(version: string, than: string): boolean {
  return compareVersions(version, than) > 0;
}
