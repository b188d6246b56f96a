// A host starts one MCP server for each of its sessions.
import { randomUUID } from 'node:crypto';
import { now } from '../system/time.ts';

/** Set for the process that does a session's work. Its value is the session. */
export const SESSION_VARIABLE = 'MEMHUB_MCP_SESSION';

export interface McpSession {
  session: string;
  startedAt: string;
  cwd: string;
}

export function newSession(cwd: string): McpSession {
  return { session: randomUUID(), startedAt: now(), cwd };
}
