// An agent's own record of a session, as events in one form for every host. A reader never writes to it.
import type { Env } from '../../client/paths.ts';

/** What a host's records say of where and when. Each holds until a later event says otherwise. */
export interface Setting {
  /** ISO 8601. */
  at?: string;
  session_id?: string;
  cwd?: string;
  branch?: string;
  /** The repository's remote, which still names the project once `cwd` is deleted. */
  remote?: string;
  /** One that the host or the user gave the session. */
  title?: string;
}

/** In the order in which they happened. A subagent's, a thought, and whatever the host wrote itself, are left out. */
export type TranscriptEvent = Setting &
  (
    | { kind: 'setting' }
    /** What the user typed, without the host's own wrappers. It begins a turn, and `read` can start again at `offset`. */
    | { kind: 'prompt'; text: string; offset?: number }
    /** An `aside` is what the user typed within a turn, such as the answer to a question. */
    | { kind: 'plan' | 'message' | 'aside'; text: string }
    /** Once it has ended. `exit_code` is absent if the host does not record it. */
    | { kind: 'command'; command: string; exit_code?: number; output?: string }
    | { kind: 'file'; path: string; access: 'read' | 'edit' }
    /** A record that is damaged, too long, or of a kind that the reader does not know. */
    | { kind: 'skipped' }
  );

export interface Transcript {
  /** Names it in reports, and across syncs: its path, or a database's path and the session's id. */
  source: string;
  /** Until an event gives another. */
  session_id: string;
  /** Changes whenever the session does. */
  stamp: string;
  modifiedMs: number;
  bytes: number;
  /** Streams it. `offset` is that of an earlier prompt; a host that rewrites its records gives none. */
  read(offset?: number): AsyncIterable<TranscriptEvent>;
}

export interface Surroundings {
  /** The host's configuration folder, such as `~/.codex`. */
  hostFolder: string;
  home: string;
  env: Env;
}

export interface HostTranscripts {
  /** The variables that move them, beside the host's `folderVariable`. The Runtime keeps these. */
  variables?: string[];
  /** Where they are, for the user who decides whether memhub may read them. */
  folder(surroundings: Surroundings): string;
  /** Any further place that is read. */
  otherFolder?(surroundings: Surroundings): string;
  /** Cheap: it runs after each turn, and opens no transcript. */
  list(surroundings: Surroundings): Promise<Transcript[]>;
  /** The words of the command that resumes a session, in its folder. */
  resume(session_id: string): string[];
}
