/** Runs an action whose failure is worth only a warning. */
export type Attempt = <Value>(what: string, action: () => Value) => Value | undefined;

/** What differs between Windows and the rest in making a command. */
export interface SystemPath {
  /** Makes a `memhub` in the folder that runs the launcher, and returns it. Throws if another program has that name. */
  link(folder: string): string;
  isLink(file: string): boolean;
  /** Puts the folder on the PATH of new terminals. Returns the places that now do so, for `describe` and `remove`. */
  add(folder: string, attempt: Attempt): string[];
  describe(place: string): string;
  remove(place: string): void;
  /** Does the same for the terminal that the user is in. */
  commandToAdd(folder: string): string;
}
