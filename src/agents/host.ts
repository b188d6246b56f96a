import type { AgentEvent, Outcome } from '../client/agent-event.ts';
import type { Answer } from '../client/dispatch.ts';
import type { Env } from '../client/paths.ts';
import type { Edit } from './edits/edit.ts';
import type { Adapter } from './headless/adapter.ts';
import type { HostMemory } from './memory-files/memory-file.ts';
import type { HostTranscripts } from './transcripts/transcript.ts';

export const PARTS = ['hook', 'mcp', 'permissions', 'skill', 'policy'] as const;
/** What memhub installs into a host. `gateway` is the LLM proxy, which changes only when a job asks for it. */
export type Part = (typeof PARTS)[number] | 'gateway';

export type Edits = Partial<Record<Part, Edit[]>>;

/** A host's read-only view of the machine. A host only describes its edits, and the planner makes them. */
export interface Machine {
  home: string;
  env: Env;
  platform: NodeJS.Platform;
  launcher: string;
  /** The file's text, or '' if it is missing. */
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

/** A permission rule that lets the host run shell commands without asking. */
export interface AllowedCommand {
  file: string;
  /** The rule as the file has it, for display. */
  rule: string;
  glob: string;
}

export type Payload = Record<string, unknown>;

/** A command's outcome as the host sent it, before validation. `output_file` has the whole of an output that it cut. */
export type RawOutcome = Partial<Record<keyof Outcome | 'output_file', unknown>>;

/** Translates between a host's hook payloads and replies, and memhub's events and answers. */
export interface Dialect {
  /** Undefined for an event that memhub has no use for. */
  toEvent(payload: Payload): AgentEvent | undefined;
  /** How the command of a post_exec event ended. `exit_code` stays undefined if the host does not report it. */
  commandOutcome(payload: Payload): RawOutcome;
  /** The agent's last message, in the payload of a stop event. */
  lastMessage?(payload: Payload): unknown;
  /** What the agent said before a prompt, from its transcript. */
  previousMessage?(payload: Payload): string | undefined;
  /** Sees every payload, for a host that tells a subagent's task in another event than its start. */
  noteTask?(payload: Payload): Promise<void>;
  /** The task of a subagent that is starting, if the payload lacks it. */
  takeTask?(payload: Payload): string | undefined;
  /** Undefined to print nothing. */
  toOutput(answer: Answer, payload: Payload): object | undefined;
  /** Printed when there is nothing to say, for a host that treats empty output as an error. */
  emptyReply?: object;
}

/** The state of memhub's hooks, as the host's own program reports it. */
export interface HostReport {
  untrusted: boolean;
  /** Whether one of the hooks that a later version added is untrusted. The others work without them. */
  additionsUntrusted: boolean;
  obstacle?: HookObstacle;
}

/** How a host runs a task with no terminal. Its program is the one named like the host's id. */
export interface Headless {
  run: Adapter['run'];
  /** The variables of the user's shell that it needs, such as its API key. */
  variables?(machine: Machine): string[];
}

export interface OneShotReply {
  text: string;
  /** Those of the prompt and the reply, if the host counts them. */
  tokens?: number;
}

/**
 * How a host answers a prompt on its stdin with no tools, hooks, MCP servers or saved session. The prompt holds untrusted
 * text, so a host that cannot do without one of those has none of this. Its program must take `--model`.
 */
export interface OneShot {
  args(helpers: {
    /** The system prompt. */
    role: string;
    /** Writes a temporary file, and gives its path. */
    file(name: string, text: string): string;
    /** What the program prints for other arguments. */
    query(args: string[]): Promise<string>;
  }): string[] | Promise<string[]>;
  /** The variables that would make it part of the session from which memhub was started. */
  sessionVariables?: RegExp;
  /** Disarms what the host would act on in a prompt. */
  escape?(prompt: string): string;
  read(stdout: string): OneShotReply | { failure: string } | undefined;
}

/** All that memhub knows of one coding agent. Each has a folder in `hosts/`. */
export interface Host {
  id: string;
  name: string;
  aliases: string[];
  /** The host counts as present if one of these is on PATH, or its folder exists. */
  programs: string[];
  /** Text that the program's real path must contain, where unrelated tools have the same name (as with `pi`). */
  programPath?: string;
  /** The host's configuration folder, such as `~/.codex`. */
  folder(machine: Machine): string;
  /** The variable that moves `folder`. A host whose folder the Runtime reads names it, so that the Runtime keeps it. */
  folderVariable?: string;
  /** The edits that install memhub for this user. */
  edits(machine: Machine): Edits;
  /** The edits to the repository at `root`. They get committed, so nothing in them may be specific to this user. */
  projectEdits(root: string, machine: Machine): Edits;
  /** Looks for settings that stop memhub's hooks from running. */
  findObstacles?(machine: Machine): HookObstacle[];
  /** Describes the setting, if any, that turns memhub's MCP server off for this user or in the project at `root`. */
  findServerSwitch(machine: Machine, root: string): string | undefined;
  /** The user's permission rules, and those of the project at `root`. */
  allowedCommands?(machine: Machine, root: string): AllowedCommand[];
  dialect: Dialect;
  /** For a host that also runs hooks that were installed for another, as Cursor runs Claude Code's. */
  runsOthersHooks?: { isOwnPayload(payload: Payload): boolean; hasOwnHooks(machine: Machine): boolean };
  /** What the user must do before the host first runs the hooks. */
  activation: string;
  /** Shown when removing memhub's hooks changes the position of the user's. */
  removalNote?: string;
  /** Asks the installed program about the hooks. It is slow, so only `doctor` and similar checks use it. */
  queryHooks?(program: string): Promise<HostReport | undefined>;
  /** Whether the host's files show that it trusts memhub's first hooks, and not those that were added since. */
  awaitsTrust?(machine: Machine): boolean;
  /** The memory files that the host writes itself. */
  memory?: HostMemory;
  /** The host's own records of its sessions, from which the `sessions` connector draws the history. */
  transcripts?: HostTranscripts;
  /** With this, `memhub task run --agent ID` needs no adapter. */
  headless?: Headless;
  /** With this, `memhub learn` can ask it. */
  oneShot?: OneShot;
}
