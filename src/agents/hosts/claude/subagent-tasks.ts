// SubagentStart has neither the subagent's task nor the id of the call that gave it, and the transcript may not have
// that call yet. So the call's PreToolUse hook leaves the task in a file, for the next SubagentStart of the session.
import { rmSync } from 'node:fs';
import { join } from 'pathe';
import { homePath } from '../../../client/paths.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import { withoutPrivateText } from '../../../protocol/private-text.ts';
import { maskSecrets } from '../../../protocol/secrets/mask.ts';
import { clipMiddle } from '../../../protocol/text.ts';
import { valueAt } from '../../../system/config-files/format.ts';
import { listFolder, readState, writeState } from '../../../system/files.ts';
import { fingerprint } from '../../../system/hash.ts';
import { poll } from '../../../system/time.ts';
import { asText } from '../../hooks/payload.ts';
import type { Payload } from '../../host.ts';
import { readPendingCalls } from './transcript.ts';

/** The tool that starts a subagent, and its earlier name. */
const AGENT_TOOLS = ['Agent', 'Task'];

/** A subagent starts within about 50 ms of its call's hook, unless it waits for an approval or a worktree. */
const START_MS = 1000;
/** Under the default time limit of a hook. */
const MAX_WAIT_MS = 1500;
/** After this, the call is taken to have been refused. */
const KEPT_MS = 10_000;

interface Task {
  prompt?: string;
  agentType?: string;
}

const folder = (): string => join(homePath('state'), 'subagent-tasks');
const sessionKey = ({ session_id }: Payload): string => fingerprint(asText(session_id) ?? '');

function taskIn(input: unknown): Task {
  return { prompt: asText(valueAt(input, ['prompt'])), agentType: asText(valueAt(input, ['subagent_type'])) };
}

/** The session's tasks that no subagent has taken, oldest first. Expired ones of any session are deleted. */
function waitingTasks(payload: Payload): { file: string; ageMs: number }[] {
  return listFolder(folder())
    .toSorted()
    .flatMap((name) => {
      const [, session, leftAt] = /^(\w+)-(\d+)-\w+\.json$/.exec(name) ?? [];
      const task = { file: join(folder(), name), ageMs: Math.abs(Date.now() - Number(leftAt)) };
      if (task.ageMs > KEPT_MS) rmSync(task.file, { force: true });
      return session === sessionKey(payload) && task.ageMs <= KEPT_MS ? task : [];
    });
}

export async function noteTask(payload: Payload): Promise<void> {
  if (payload.hook_event_name === 'SessionEnd') for (const { file } of waitingTasks(payload)) rmSync(file);
  if (payload.hook_event_name !== 'PreToolUse' || !AGENT_TOOLS.includes(payload.tool_name as string)) return;
  const { prompt = '', agentType } = taskIn(payload.tool_input);
  const masked = maskSecrets(clipMiddle(withoutPrivateText(prompt), LIMITS.eventChars));
  const leave = (): true => {
    const name = `${sessionKey(payload)}-${Date.now()}-${fingerprint(`${payload.tool_use_id}${masked}`)}.json`;
    writeState(join(folder(), name), { prompt: masked, agentType } satisfies Task);
    return true;
  };
  // Parallel calls start their subagents in any order, so each waits here until the one before has taken its task.
  const isFree = (): boolean => waitingTasks(payload).every(({ ageMs }) => ageMs > START_MS);
  if (!(await poll(() => isFree() && leave(), MAX_WAIT_MS, 10))) leave();
}

export function takeTask(payload: Payload): string | undefined {
  const fits = ({ agentType }: Task): boolean => !agentType || agentType === payload.agent_type;
  for (const { file } of waitingTasks(payload)) {
    const task = readState<Task>(file);
    if (!task || !fits(task)) continue;
    rmSync(file, { force: true });
    return task.prompt;
  }
  // Its call waited so long for an approval that the task has expired.
  const [pending, another] = readPendingCalls(payload.transcript_path, AGENT_TOOLS).map(taskIn).filter(fits);
  return another ? undefined : pending?.prompt;
}
