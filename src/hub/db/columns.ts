// The columns that many tables share.
import type { Scope } from '../../protocol/fields.ts';

export interface Owned {
  id: string;
  owner_id: string;
  created_at: string;
}

/** `repo` and `branch` are empty, not null, where the scope has none, so that unique indexes see them. */
export interface Scoped {
  scope: Scope;
  repo: string;
  branch: string;
}
