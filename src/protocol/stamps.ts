// What the user has said of a note is kept in its tags, so that it travels with export and sync.

/**
 * `restated`: the same text was saved again. `confirmed`: it holds beside every note that came before that time.
 * `kept`: it stays, although it is a sync's conflict copy or names a file that is gone.
 */
export type Stamp = 'restated' | 'confirmed' | 'kept';

export function isStamp(tag: string): boolean {
  return /^(?:restated|confirmed|kept):\d{8}T\d{9}Z$/.test(tag);
}
