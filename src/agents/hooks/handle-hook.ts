import { dispatchEvent, type Outcome } from '../../client/dispatch.ts';
import type { Caller } from '../../client/workspace.ts';
import { jsonExcess } from '../../protocol/json-limits.ts';
import { isTable } from '../../system/config-files/format.ts';
import { decodeText } from '../../system/files.ts';
import type { Host, Payload } from '../host.ts';
import { findHost, HOSTS } from '../hosts/index.ts';
import { markVerified } from '../install-state.ts';
import { thisMachine } from '../machine.ts';
import { readOutcome } from './payload.ts';

/**
 * What to print for a host's payload: valid output, or nothing. The Runtime and the fallback both run this.
 * `hook` is the host's name, with `:EVENT` for one whose payload does not name the event.
 */
export async function handleHook(hook: string, input: Buffer, caller: Caller, startedAt: number): Promise<string> {
  const [hostName = '', eventName] = hook.split(':');
  const owner = findHost(hostName);
  if (!owner) return '';
  const payload = { hook_event_name: eventName, ...parsePayload(input) };
  const borrower = HOSTS.find((other) => other !== owner && other.borrowing?.isOwnPayload(payload));
  const host = borrower ?? owner;

  // A borrower's own hooks get the same event, and it must be answered once.
  const event = borrower?.borrowing?.hasOwnHooks(thisMachine()) ? undefined : host.dialect.toEvent(payload);
  if (!event) return printed(host, undefined);
  if (!borrower) markVerified(host);
  const outcome = (): Outcome => readOutcome(host.dialect, event, payload);
  const answer = await dispatchEvent({ ...event, agent: host.id, outcome }, caller, startedAt);
  return printed(host, host.dialect.toOutput(answer, payload));
}

function printed({ dialect }: Host, reply: object | undefined): string {
  const output = reply ?? dialect.silence;
  return output ? `${JSON.stringify(output)}\n` : '';
}

function parsePayload(input: Buffer): Payload {
  try {
    const text = decodeText(input, 'The payload');
    const payload: unknown = jsonExcess(text) ?? JSON.parse(text);
    return isTable(payload) ? payload : {};
  } catch {
    return {};
  }
}
