// For the terminal and the console. The console loads no schema, so this stands apart from them.
export const CHANGE_VERBS = { save: 'save', forget: 'forget', purge: 'erase for good' };

/** Ends the sentence that says what an agent asks for. */
export function pinClause(pinned: boolean | undefined): string {
  if (pinned === undefined) return '';
  return pinned ? ', and to pin it to the start of every session' : ', and to unpin it';
}
