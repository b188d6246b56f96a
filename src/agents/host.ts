import type { AgentEvent, Answer, Outcome } from '../client/dispatch.ts';
import type { Env } from '../client/paths.ts';
import type { Edit } from './edits/edit.ts';
import type { Adapter } from './headless/adapter.ts';
import type { HostMemory } from './memory-files/memory-file.ts';

export const PARTS = ['hook', 'mcp', 'permissions', 'skill', 'policy'] as const;
/** The LLM gateway is not among the usual parts: only a job that names it adds or removes it. */
export type Part = (typeof PARTS)[number] | 'gateway';

export type Edits = Partial<Record<Part, Edit[]>>;

/** All that a host may know of the machine. A host describes; it never reads or writes by itself. */
export interface Machine {
  home: string;
  env: Env;
  platform: NodeJS.Platform;
  launcher: string;
  /** A file's text, or nothing if it is missing. */
  read(file: string): string;
  exists(file: string): boolean;
  list(folder: string): string[];
}

/** Something in the host's own configuration that keeps memhub's hooks from running. */
export interface HookObstacle {
  reason: 'hook_inactive' | 'codex_hooks_feature_disabled';
  message: string;
  fix: string;
}

/** A rule by which the host runs shell commands unasked. */
export interface AllowedCommand {
  file: string;
  /** As it is written there. */
  rule: string;
  glob: string;
}

export type Payload = Record<string, unknown>;

/** An outcome as the host gave it: each field may hold anything. */
export type RawOutcome = Partial<Record<keyof Outcome, unknown>>;

/** How a host talks to its hooks. */
export interface Dialect {
  /** Undefined for an event that memhub has no use for. */
  toEvent(payload: Payload): AgentEvent | undefined;
  /** How the command of a post_exec event ended. An exit code that the host does not tell stays unknown. */
  commandOutcome(payload: Payload): RawOutcome;
  /** The agent's last message, in the payload of a stop event. */
  lastMessage?(payload: Payload): unknown;
  /** Undefined to print nothing. */
  toOutput(answer: Answer, payload: Payload): object | undefined;
  /** What to print for nothing, where the host takes an empty reply for a fault. */
  silence?: object;
}

/** What the host itself says of memhub's hooks. */
export interface HostReport {
  untrusted: boolean;
  obstacle?: HookObstacle;
}

/** How a host runs a task with no terminal. Its program is the one named like the host's id. */
export interface Headless {
  run: Adapter['run'];
  /** The variables of the user's shell that it needs, such as its API key. */
  variables?(machine: Machine): string[];
}

/** All that memhub knows of one coding agent. Each has a folder in `hosts/`. */
export interface Host {
  id: string;
  name: string;
  aliases: string[];
  /** The host counts as present if one of these is on PATH, or its folder exists. */
  programs: string[];
  /** Where other tools have programs of the same name: a part of the real path of the host's. */
  programPath?: string;
  folder(machine: Machine): string;
  /** The variable that moves `folder`. A host with `memory` or `headless` names it, so that the Runtime keeps it. */
  folderVariable?: string;
  edits(machine: Machine): Edits;
  /** What a team commits to the repository at `root`. Nothing in it may be particular to this user. */
  projectEdits(root: string, machine: Machine): Edits;
  obstacles?(machine: Machine): HookObstacle[];
  /** The user's rules, and those of the project at `root`. */
  allowedCommands?(machine: Machine, root: string): AllowedCommand[];
  dialect: Dialect;
  /** For a host that also runs the hooks which were installed for another. */
  borrowing?: { isOwnPayload(payload: Payload): boolean; hasOwnHooks(machine: Machine): boolean };
  /** What the user must do before the host first runs the hooks. */
  activation: string;
  /** Said when removing memhub's hooks moves others. */
  afterRemoval?: string;
  /** Asks the installed program. It is slow, so only the doctors do. */
  ask?(program: string): Promise<HostReport | undefined>;
  /** The memory files that the host writes itself. */
  memory?: HostMemory;
  /** With this, `memhub task run --agent ID` needs no adapter. */
  headless?: Headless;
}
