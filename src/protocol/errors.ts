import { maskSecrets } from './secrets/mask.ts';

/** The codes that the hub answers with, and their HTTP statuses. */
export const HTTP_STATUS = {
  invalid_input: 400,
  auth_failed: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  git_outdated: 412,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  upstream_failed: 502,
  no_upstream: 503,
  database_unavailable: 503,
} as const;

export type ErrorCode =
  | keyof typeof HTTP_STATUS
  | 'usage'
  | 'cancelled'
  | 'server_unreachable'
  | 'bad_reply'
  | 'model_failed'
  | 'wrong_hub'
  | 'sandboxed'
  | 'invalid_file'
  | 'file_error'
  | 'store_in_use'
  | 'store_too_new'
  | 'port_in_use'
  | 'cli_install_failed'
  | 'site_unavailable'
  | 'docker_unavailable'
  | 'docker_failed'
  | 'unsupported_system'
  | 'runtime_worker_missing'
  | 'runtime_worker_not_running';

export interface ErrorDetail {
  code: ErrorCode;
  message: string;
  hint?: string;
}

/** A failure with a stable code, its cause as the message, and the next step as the hint. */
export class MemhubError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }

  static from({ code, message, hint }: ErrorDetail): MemhubError {
    return new MemhubError(code, message, hint);
  }
}

export class RateLimited extends MemhubError {
  readonly seconds: number;

  constructor(waitMs: number) {
    super('rate_limited', 'There were too many attempts.', `Try again in ${Math.ceil(waitMs / 60_000)} min.`);
    this.seconds = Math.ceil(waitMs / 1000);
  }
}

export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

const MAKE_ROOM = 'Make room, and try again.';
const OTHER_HOME = "MEMHUB_HOME can name another folder for memhub's own files.";
const NOT_ALLOWED = {
  cause: 'permission denied',
  hint: `It or its folder is read-only, or another user's, as after sudo: change that with chmod or chown. ${OTHER_HOME}`,
};

/** Failures of the file system that the user can mend. */
const DISK_FAULTS: Record<string, { cause: string; hint: string }> = {
  ENOSPC: { cause: 'the disk is full', hint: MAKE_ROOM },
  EDQUOT: { cause: 'your disk quota is used up', hint: MAKE_ROOM },
  EROFS: { cause: 'the disk is read-only', hint: `Mount it for writing. ${OTHER_HOME}` },
  EACCES: NOT_ALLOWED,
  EPERM: NOT_ALLOWED,
};

export function diskFaultOf(error: unknown): ErrorDetail | undefined {
  const fault = error instanceof Error && DISK_FAULTS[errnoOf(error) ?? ''];
  if (!fault) return undefined;
  const { path, dest, address } = error as NodeJS.ErrnoException & { dest?: string; address?: string };
  const file = dest ?? path ?? (address?.startsWith('/') ? address : undefined);
  // A port or a signal can be forbidden too.
  if (fault === NOT_ALLOWED && !file) return undefined;
  const verb = fault === NOT_ALLOWED ? 'use' : 'write';
  // A temporary file's name would mean nothing to the user.
  const shown = file?.replace(/\.\d{6,}$|\/\w+\.lock[\w.-]*$/, '');
  return {
    code: 'file_error',
    message: `Cannot ${verb}${shown ? ` ${shown}` : ''}: ${fault.cause}.`,
    hint: fault.hint,
  };
}

export function messageOf(error: unknown): string {
  return maskSecrets(diskFaultOf(error)?.message ?? (error instanceof Error ? error.message : String(error)));
}

/** Any thrown value in the form that users and scripts see. */
export function describeError(error: unknown): ErrorDetail {
  const message = messageOf(error);
  if (error instanceof MemhubError) return { code: error.code, message, ...(error.hint && { hint: error.hint }) };
  const hint = diskFaultOf(error)?.hint;
  if (hint || (error instanceof Error && 'syscall' in error && 'path' in error))
    return { code: 'file_error', message, hint: hint ?? 'Check the path and its permissions.' };
  return { code: 'internal', message, hint: 'Run `memhub doctor`.' };
}

/** A member's Runtime takes these words, and no other refusal, for the end of its access to a team. */
export const SHUT_OUT = {
  key: 'The API key is unknown to this hub, or was revoked.',
  account: 'This account is disabled.',
};
