// The URIs that mean something to memhub itself.
export const GUIDANCE_URI = 'core://guidance';
export const PREFERENCES_URI = 'preferences://user';
export const HANDOFF_URI = 'handoff://current';
export const SKILL_SCHEME = 'skill://';

/** Memories under these schemes are part of boot. */
export const BOOT_SCHEMES = ['core:', 'preferences:', 'handoff:', 'skill:'];

export function isBootUri(uri: string): boolean {
  return BOOT_SCHEMES.some((scheme) => uri.toLowerCase().startsWith(scheme));
}
