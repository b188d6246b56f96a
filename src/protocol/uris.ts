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

/** The name and the id of the knowledge base that is a repository's files. */
export const GIT_KB = 'git';
export const GIT_SCHEME = 'git://';

export function isGitKb(kb: string | undefined): kb is string {
  return kb?.trim().toLowerCase() === GIT_KB;
}

/** It means nothing to memhub itself, and is no path of a machine. */
export function isNoteUri(uri: string): boolean {
  return !isBootUri(uri) && !/^(?:session|conflict|purged|file):/i.test(uri);
}

export const CONFLICT_SCHEME = 'conflict://';
const URI_CHARS = 500;

/** For the version that lost its URI in a sync. The scheme keeps it out of boot and the skill list, and safe from `ingest --prune`. */
export function conflictUri(hash: string, uri: string): string {
  const path = isConflictUri(uri) ? uri.replace(/^conflict:\/\/[^/]*\/?/, '') : uri.replace('://', '/');
  return `${CONFLICT_SCHEME}${hash.slice(0, 8)}/${path}`.slice(0, URI_CHARS).toWellFormed();
}

/** The URI that a conflict copy lost. */
export function contestedUri(copy: string): string {
  return copy.replace(/^conflict:\/\/[^/]*\/([^/]*)\//, '$1://');
}

export function isConflictUri(uri: string): boolean {
  return uri.startsWith(CONFLICT_SCHEME);
}
