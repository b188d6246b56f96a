import { dispatchEvent, type HookStart } from '../../client/dispatch.ts';
import { noteIfSilent } from '../../client/silent-sessions.ts';
import type { Caller } from '../../client/workspace.ts';
import { exceededJsonLimit } from '../../protocol/limits.ts';
import { isTable } from '../../system/config-files/format.ts';
import { decodeText } from '../../system/encodings.ts';
import type { Host, Payload } from '../host.ts';
import { originalPayload } from '../hosts/cursor/windows-payload.ts';
import { findHost, HOSTS } from '../hosts/index.ts';
import { markVerified } from '../install-state.ts';
import { thisMachine } from '../machine.ts';
import { withDetails } from './payload.ts';

/**
 * Returns what the hook prints: valid output, or ''. Both the Runtime and the in-process fallback call this. `hook` is
 * the host's name, or `copilot:preToolUse` for a host whose payload does not name the event.
 */
export async function handleHook(hook: string, input: Buffer, caller: Caller, startedAt: HookStart): Promise<string> {
  const [hostName = '', eventName] = hook.split(':');
  const owner = findHost(hostName);
  if (!owner) return '';
  const payload = { hook_event_name: eventName, ...parsePayload(input) };
  const otherSender = HOSTS.find((other) => other !== owner && other.runsOthersHooks?.isOwnPayload(payload));
  const host = otherSender ?? owner;

  // If the sender has its own memhub hooks, they get this event too, and it must be answered only once.
  const event = otherSender?.runsOthersHooks?.hasOwnHooks(thisMachine()) ? undefined : host.dialect.toEvent(payload);
  // A hook that timed out has already been here once.
  const isFirstTry = startedAt !== 'timed out';
  if (isFirstTry) await host.dialect.noteTask?.(payload).catch(() => {});
  if (!event) return formatReply(host, undefined);
  if (!otherSender) markVerified(host);
  noteIfSilent(event.session_id, caller.env);
  const detailed = isFirstTry ? withDetails(host.dialect, event, payload) : event;
  const answer = await dispatchEvent({ ...detailed, agent: host.id }, caller, startedAt);
  const reply = formatReply(host, host.dialect.toOutput(answer, payload));
  // PowerShell reads the reply in the console's code page.
  return isFromPowerShell(input) ? escapeToAscii(reply) : reply;
}

function isFromPowerShell(input: Buffer): boolean {
  return input.toString('utf8', 0, 3) === '\uFEFF';
}

function escapeToAscii(json: string): string {
  return json.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function formatReply({ dialect }: Host, reply: object | undefined): string {
  const output = reply ?? dialect.emptyReply;
  return output ? `${JSON.stringify(output)}\n` : '';
}

function parsePayload(input: Buffer): Payload {
  try {
    // This also drops the second byte order mark that Cursor's PowerShell wrapper can add.
    const piped = decodeText(input, 'The payload').trim();
    const text = isFromPowerShell(input) ? originalPayload(piped) : piped;
    const payload: unknown = exceededJsonLimit(text) ?? JSON.parse(text);
    return isTable(payload) ? payload : {};
  } catch {
    return {};
  }
}
