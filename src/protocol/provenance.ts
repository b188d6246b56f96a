// Words that the terminal and the console share. The console loads no schema, so they stand apart from those.
import type { Provenance } from './memories.ts';
import { oneLine } from './text.ts';

export const CHANGE_VERBS = { save: 'save', forget: 'forget', purge: 'erase for good' };

/** Such as "by mei, in team". Empty for a memory in the user's default knowledge base. */
export function provenanceText({ author, edited_by, kb_name }: Provenance): string {
  const parts = [author && `by ${author}`, edited_by && `edited by ${edited_by}`, kb_name && `in ${kb_name}`];
  return oneLine(parts.filter(Boolean).join(', '));
}
