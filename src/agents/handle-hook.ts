import { dispatchEvent } from '../client/dispatch.ts';
import type { Caller } from '../client/workspace.ts';
import { decodeText } from '../system/files.ts';
import { findHost } from './hosts/index.ts';
import { markVerified } from './verification.ts';

export const MAX_PAYLOAD_BYTES = 256 * 1024 * 1024;

/** What to print for a host's payload: valid output, or nothing. The Runtime and the fallback both run this. */
export async function handleHook(hostName: string, input: Buffer, caller: Caller, startedAt: number): Promise<string> {
  const host = findHost(hostName);
  const payload = parsePayload(input);
  const event = payload && host?.dialect.toEvent(payload);
  if (!host || !payload || !event) return '';
  markVerified(host);
  const output = host.dialect.toOutput(await dispatchEvent({ ...event, agent: host.id }, caller, startedAt), payload);
  return output ? `${JSON.stringify(output)}\n` : '';
}

function parsePayload(input: Buffer): Record<string, unknown> | undefined {
  try {
    return JSON.parse(decodeText(input, 'The payload')) ?? undefined;
  } catch {
    return undefined;
  }
}
