// Times are ISO 8601 text in UTC. Columns that are commented as JSON hold JSON text.
import type { Generated, Kysely, Selectable } from 'kysely';
import type { MemberRole } from '../../protocol/accounts.ts';
import type { Connection } from '../../protocol/connections.ts';
import type { Delivery, EventRule } from '../../protocol/event-rules.ts';
import type { EntryKind } from '../../protocol/history.ts';
import type { LlmCall } from '../../protocol/llm-proxy.ts';
import type { StoredFormat } from '../../protocol/memories.ts';
import type { Observation, ObservationConfig } from '../../protocol/observations.ts';
import type { Proposal } from '../../protocol/proposals.ts';
import type { Correction, Phase } from '../../protocol/recall.ts';
import type { LinkPurpose } from '../../protocol/sign-in.ts';
import type { Task } from '../../protocol/tasks.ts';
import type { Owned, Scoped } from './columns.ts';
import type { DerivedTables } from './derived-tables.ts';

export interface Content {
  title: string;
  text: string;
  /** JSON */
  tags: string;
  /** JSON */
  cues: string;
  /** JSON: the paths that it was tied to by hand, from the repository's top. */
  files: string;
  origin: string;
  version: number;
  updated_at: string;
}

interface SeenIn {
  repo: string;
  project: string | null;
  session_id: string;
  /** Equal for events, or findings, that say the same. */
  signature: string;
}

export interface Tables extends DerivedTables {
  meta: { key: string; value: string };
  users: {
    id: string;
    name: string;
    role: 'admin' | 'member';
    default_kb_id: string;
    created_at: string;
    password_hash: string | null;
    disabled_at: string | null;
    removed_at: string | null;
    /** Null while they have no corrections. A trigger sets it back. */
    corrected_at: Generated<string | null>;
  };
  api_keys: Owned & {
    name: string;
    hash: string;
    preview: string;
    revoked_at: string | null;
    access: Generated<'full' | 'gateway' | 'session'>;
    kb_id: string | null;
    expires_at: string | null;
  };
  knowledge_bases: Owned & {
    name: string;
    description: string;
    visibility: 'private' | 'members' | 'team';
    team_role: Generated<'reader' | 'writer'>;
    /** Set if it is a copy of one on a team's hub: the user's role on that hub. */
    team_copy: Generated<Tables['users']['role'] | null>;
  };
  /**
   * Counts the changes to a knowledge base, once someone follows it. The one with an empty id counts those to access and
   * rules. `run` is new at each start of a hub, and `earlier_runs` is JSON: the `seq` at which each of those ended.
   */
  kb_clocks: { kb_id: string; seq: number; run: string; earlier_runs: string };
  /** Each memory's last change, which may be that it left. */
  kb_changes: { kb_id: string; memory_id: string; seq: number };
  members: { kb_id: string; user_id: string; role: MemberRole; created_at: string };
  /** The shared knowledge bases to which a user's agents may save unasked, in one repository. */
  allowed_kbs: { owner_id: string; kb_id: string; repo: string };
  /** Where a user's new notes go in one repository: a knowledge base's id, or `git`. */
  default_kbs: { owner_id: string; kb_id: string; repo: string };
  tickets: {
    hash: string;
    purpose: LinkPurpose['purpose'] | 'code' | 'device' | 'undo';
    user_id: string | null;
    /** Set while a device sign-in awaits approval. */
    user_code: string | null;
    /** JSON */ detail: string;
    created_at: string;
    expires_at: string;
  };
  attempts: { id: string; subject: string; expires_at: string };

  memories: Owned &
    Scoped &
    Content & {
      kb_id: string;
      uri: string;
      text_hash: string;
      use_count: number;
      deleted_at: string | null;
      purged_at: string | null;
      /** Null for a note. */
      document_format: StoredFormat | null;
      source_sha256: string | null;
      superseded_by: string | null;
      /** In a monorepo, the folder of the package in which it was saved. Else empty. */
      package: string;
      /** At most one of these two is set. A sync goes by the later time. */
      pinned_at: string | null;
      unpinned_at: string | null;
      /** When its scope or knowledge base last changed. */
      moved_at: string | null;
    };
  /** The knowledge bases that a memory has left, so that no sync brings it back there. */
  departures: { memory_id: string; kb_id: string; left_at: string };
  /** A working tree's memory files. `state` is the client's, and empty while some are missing. */
  git_folders: { owner_id: string; id: string; root: string; state: string; seen_at: string };
  /** `memory_id` is empty for a bad file, and `folder_id` for one that has left its folder. */
  git_files: { owner_id: string; folder_id: string; hash: string; memory_id: string };
  /** Versions that were replaced. */
  memory_versions: Content & { id: string; owner_id: string; memory_id: string };
  /** The version of a handoff that each session wrote last. */
  handoffs: { memory_id: string; session: string; version: number; created_at: string };
  applied_writes: Owned & { memory_id: string; status: 'created' | 'updated' | 'unchanged' };
  /** Identities with one `current` are one repository. An admin's links hold for everyone, a member's for that member. */
  repo_links: Owned & { repo: string; current: string };
  own_repo_links: Tables['repo_links'];
  /** The identity that each checkout had when it was last seen. */
  checkouts: Owned & { checkout: string; checkout_created: string; repo: string };
  /** Each identity that a checkout has had, if it has had several. */
  repo_visits: Owned & {
    checkout_id: string;
    checkout: string;
    repo: string;
    /** JSON */
    aliases: string;
    /** The order of arrival. */
    position: number;
    /** Who sees the checkout's earlier identities from this one. */
    heirs: 'clones' | 'checkout';
    left_at: string | null;
    /** The remote was set back from here, and the checkout kept or dropped what is stored here. */
    detour: 'kept' | 'dropped' | null;
  };

  rules: Owned &
    Scoped & {
      action: 'deny' | 'warn';
      pattern: string;
      reason: string;
      deleted_at: string | null;
      /** It holds for `all` users of this hub, or is a `copy` of one on a team's hub. */
      team: Generated<'all' | 'copy' | null>;
    };
  activities: Owned & { action: string; target_id: string | null; /** JSON */ detail: string };
  recalls: Owned & {
    phase: Phase | 'search' | 'query';
    agent: string | null;
    session_id: string | null;
    repo: string;
    prompt: string;
    /** Set if nothing was found; equal for rewordings of one question. */
    gap: string | null;
    branch: string | null;
    /** A hash of the text that was searched for, if `prompt` is not that text. */
    subject_key: string | null;
  };
  /** `memory_id` may be a past session's. `recall_id` and `session_id` are of the log's entry that it was made on. */
  corrections: Owned &
    Pick<Correction, 'memory_id' | 'signal' | 'phase'> & {
      /** Of the passage that should have come up. */
      start: number;
      /** Empty if it holds everywhere. */
      repo: string;
      /** See `Subject`: its keys between spaces, its words, and its vector packed. */
      keys: string;
      words: string;
      vector: string;
      recall_id: string | null;
      session_id: string | null;
    };
  /** The last of each agent in each place. `sent` is JSON: what else of the event bears on boot and recall. */
  session_starts: Owned & { agent: string; repo: string; branch: string; sent: string };
  recall_hits: {
    recall_id: string;
    position: number;
    memory_id: string;
    /** JSON */ detail: string;
    used_at: string | null;
  };
  shown_texts: { owner_id: string; session_id: string; text_hash: string; created_at: string };
  feedback: Owned & { memory_id: string; votes: number };
  /** The words of a user's own searches that led them to open a memory. */
  learnt_terms: { owner_id: string; term: string; memory_id: string; created_at: string };
  reviews: Owned & { memory_id: string; due: string; /** JSON */ card: string };

  observation_settings: ObservationConfig & { owner_id: string; last_run_at: string | null };
  observations: Owned &
    SeenIn &
    Pick<Observation, 'kind' | 'agent' | 'command' | 'exit_code' | 'output'> & { consolidated: 0 | 1 };
  /** A decided one keeps its signature, and a rejected lesson its text, so that it is not proposed again. */
  proposals: Owned &
    SeenIn &
    Pick<Proposal, 'reason' | 'status' | 'text'> & {
      title: string;
      memory_id: string | null;
      /** JSON: what an agent asked for, apart from the title and text. Null for a finding from observations. */
      change: string | null;
      /** JSON: the cues, files and evidence of a lesson from a past session. */
      lesson: Generated<string | null>;
    };

  nodes: Owned & {
    node_key: string;
    name: string;
    platform: string;
    version: string;
    last_heartbeat_at: string;
    /** Null in a row that was stored before Runtimes ran tasks. */
    machine: string | null;
  };
  node_sessions: Owned & { node_key: string; last_heartbeat_at: string; closed_at: string | null };
  tasks: Owned &
    Task & {
      /** The only machine that may run it. Not a node key, since that changes with the API key. */
      machine: string;
      /** What the node itself has reported. */
      progress: 'none' | 'started' | 'ended';
    };
  task_output: { task_id: string; seq: number; text: string };

  /** Each has a `url` and a `secret`, or a `prompt`. */
  event_rules: Owned &
    Scoped &
    Pick<EventRule, 'pattern' | 'reason' | 'agent' | 'timeout_s'> & {
      event: EventRule['on'];
      url: string | null;
      secret: string | null;
      prompt: string | null;
      deleted_at: string | null;
    };
  /** `body` is emptied once no attempt is left to make. */
  deliveries: Owned & Omit<Delivery, 'on' | 'notify'> & { body: string };
  connections: Owned &
    Pick<Connection, 'connector' | 'account' | 'status' | 'updated_at'> & {
      /** JSON */ cursor: string;
      error: string | null;
      synced_at: string | null;
    };
  llm_calls: Owned & LlmCall;

  /** `created_at` is when it started. Its id is made from its owner, agent and `session_id`. */
  past_sessions: Owned & {
    /** Counts up, and is never reused. Its passages' ids start with it. */
    number: number;
    agent: string;
    session_id: string;
    repo: string;
    branch: string;
    ended_at: string;
    turns: number;
    learnt_turns: number;
    passages: number;
    /** What some of its passages lack. Vectors come after terms. */
    pending: 'terms' | 'vectors' | null;
    cwd: string;
    resume: string;
    title: string;
  };
  past_files: { session: number; path: string; edited: number };
  /** `hash` is of the text as it arrived, so that a passage which a purge has blanked stays so when it is sent again. */
  past_passages: { id: number; turn: number; at: string; kind: EntryKind; hash: string; text: string };
  /** By the passage's id. */
  past_vectors: { id: number; seq: number; vector: string };
  past_terms: DerivedTables['terms'];
}

export type Db = Kysely<Tables>;
export type Row<Table extends keyof Tables> = Selectable<Tables[Table]>;

/** A LIKE pattern for the `detail` of a recall hit that was injected. */
export const WAS_INJECTED = '%"verdict":"injected"%';
