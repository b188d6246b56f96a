// Times are ISO 8601 text in UTC. Columns that are commented as JSON hold JSON text.
import type { Generated, Kysely, Selectable } from 'kysely';
import type { Scope } from '../../protocol/fields.ts';

interface Owned {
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

export interface Content {
  title: string;
  text: string;
  /** JSON */
  tags: string;
  origin: string;
  version: number;
  updated_at: string;
}

export interface Tables {
  meta: { key: string; value: string };
  users: { id: string; name: string; role: 'admin' | 'member'; default_kb_id: string; created_at: string };
  api_keys: Owned & { name: string; hash: string; preview: string; revoked_at: string | null };
  knowledge_bases: Owned & { name: string; description: string; visibility: 'private' | 'members' | 'team' };

  memories: Owned &
    Scoped &
    Content & {
      kb_id: string;
      uri: string;
      text_hash: string;
      use_count: number;
      deleted_at: string | null;
      purged_at: string | null;
    };
  /** Versions that were replaced. */
  memory_versions: Content & { id: string; owner_id: string; memory_id: string };
  applied_writes: Owned & { memory_id: string; status: 'created' | 'updated' | 'unchanged' };
  /** Identities with one `current` are one repository. */
  repo_links: Owned & { repo: string; current: string };
  /** The identity that each checkout had when it was last seen. */
  checkouts: Owned & { checkout: string; checkout_created: string; repo: string };

  rules: Owned & Scoped & { action: 'deny' | 'warn'; pattern: string; reason: string; deleted_at: string | null };
  activities: Owned & { action: string; target_id: string | null; /** JSON */ detail: string };
  recalls: Owned & {
    phase: 'prompt' | 'search';
    agent: string | null;
    session_id: string | null;
    repo: string;
    prompt: string;
  };
  recall_hits: {
    recall_id: string;
    position: number;
    memory_id: string;
    /** JSON */ detail: string;
    used_at: string | null;
  };
  shown_texts: { owner_id: string; session_id: string; text_hash: string; created_at: string };

  nodes: Owned & { node_key: string; name: string; platform: string; version: string; last_heartbeat_at: string };
  node_sessions: Owned & { node_key: string; last_heartbeat_at: string; closed_at: string | null };

  // The search index, which is derived from `memories`.
  passages: Scoped & {
    id: Generated<number>;
    memory_id: string;
    kb_id: string;
    start: number;
    end: number;
    length: number;
    title_terms: string;
    terms: string;
  };
  terms: { term: string; passages: number };
  index_totals: { analyser: number; passages: number; length: number };
}

export type Db = Kysely<Tables>;
export type Row<Table extends keyof Tables> = Selectable<Tables[Table]>;
