import type { Answer } from '../client/dispatch.ts';
import type { Env } from '../client/paths.ts';
import type { HookEvent } from '../protocol/recall.ts';
import type { Edit } from './edits.ts';

export const PARTS = ['hook', 'mcp', 'permissions', 'skill', 'policy'] as const;
export type Part = (typeof PARTS)[number];

/** All that a host may know of the machine. A host describes; it never reads or writes by itself. */
export interface Machine {
  home: string;
  env: Env;
  platform: NodeJS.Platform;
  launcher: string;
  /** A file's text, or nothing if it is missing. */
  read(file: string): string;
}

/** Something in the host's own configuration that keeps memhub's hooks from running. */
export interface Obstacle {
  reason: 'hook_inactive' | 'codex_hooks_feature_disabled';
  message: string;
  fix: string;
}

/** How a host talks to its hooks. */
export interface Dialect {
  /** Undefined for an event that memhub has no use for. */
  toEvent(payload: Record<string, unknown>): HookEvent | undefined;
  /** Undefined to print nothing. */
  toOutput(answer: Answer, payload: Record<string, unknown>): object | undefined;
}

/** What the host itself says of memhub's hooks. */
export interface HostReport {
  untrusted: boolean;
  obstacle?: Obstacle;
}

export interface Host {
  id: string;
  name: string;
  aliases: string[];
  /** The host counts as present if this program is on PATH, or its folder exists. */
  program: string;
  folder(machine: Machine): string;
  edits(machine: Machine): Partial<Record<Part, Edit[]>>;
  obstacles(machine: Machine): Obstacle[];
  dialect: Dialect;
  /** What the user must do before the host first runs the hooks. */
  activation: string;
  /** Said when removing memhub's hooks moves others. */
  afterRemoval?: string;
  /** Asks the installed program. It is slow, so only the doctors do. */
  ask?(program: string): Promise<HostReport | undefined>;
}
