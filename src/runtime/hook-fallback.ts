// Handles a hook in its own process, when the Runtime is down, is connected to another hub, or did not answer in time.
import { handleHook } from '../agents/hooks/handle-hook.ts';
import { homePath } from '../client/paths.ts';
import { spawnDetached } from '../client/program.ts';
import { messageOf } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { fileLog } from '../system/log.ts';
import { readAll } from '../system/streams.ts';
import { within } from '../system/time.ts';
import { relaunchRuntimeIfDown } from './control.ts';
import { runtimeVariables } from './variables.ts';

const PAYLOAD_WAIT_MS = 1500;
/** `performance.now()` counts from the start of the process. */
const PROCESS_START = 0;

/** Never throws: whatever happens, the host gets valid output or nothing. */
export async function runHookInProcess(host: string, hasTimedOut: boolean): Promise<string> {
  const logFailure = (error: unknown): string => (fileLog(homePath('runtimeLog'))(`hook: ${messageOf(error)}`), '');
  const handle = async (): Promise<string> => {
    const input = await within(PAYLOAD_WAIT_MS, readAll(process.stdin, LIMITS.hookPayloadBytes, 'The payload'));
    const caller = { cwd: process.cwd(), env: process.env };
    return input ? handleHook(host, input, caller, hasTimedOut ? 'timed out' : PROCESS_START) : '';
  };
  const output = await handle().catch(logFailure);
  // Afterwards, so that its start does not compete with this hook.
  if (hasTimedOut) spawnDetached(['runtime', 'recover'], runtimeVariables(process.env));
  else await relaunchRuntimeIfDown(process.env).catch(logFailure);
  return output;
}
