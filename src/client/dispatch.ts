// Sends an agent's event to the hub, and answers within the hook's time limit. It throws only `DeniedAccess`.
import { dirname, resolve } from 'pathe';
import { describeError, messageOf } from '../protocol/errors.ts';
import { BOOT_TAG } from '../protocol/injected.ts';
import { LIMITS } from '../protocol/limits.ts';
import { withoutPrivateText } from '../protocol/private-text.ts';
import type { HookReply } from '../protocol/hook-events.ts';
import { decide, matchingRules } from '../protocol/rule-match.ts';
import { clipMiddle } from '../protocol/text.ts';
import { within } from '../system/time.ts';
import { type AgentEvent, detailsOf } from './agent-event.ts';
import { requireReadable, throwIfDenied } from './denied-access.ts';
import { type HubClient, isPermanentFailure } from './hub-client.ts';
import { machineId, TASK_VARIABLE } from './machine.ts';
import { clearMissed, readMissed, recordMissed } from './missed-replies.ts';
import { isTooSoonToRetry, type Outage, readOutage, writeOutage } from './outage.ts';
import { findRepository, placeOf } from './repository.ts';
import { cachedRules, refreshRules } from './rules-cache.ts';
import { isSelfApproval, SELF_APPROVAL_REASON } from './self-approval.ts';
import { keepsPrompts } from './settings.ts';
import { resolveTarget, type Target } from './target.ts';
import { type Caller, isPausedOrDisabled, openWorkspace, type Workspace } from './workspace.ts';

/** The part of the time limit that is kept for answering from the cached rules, and for printing the reply. */
const RESERVE_MS = 300;
const PROBE_MS = 300;

/** Added to the boot text if the user has turned on `suggest_run`. */
const RUN_ADVICE =
  'For tests, builds and installs that print a lot, run `memhub run COMMAND…`: it prints a digest with the failures, ' +
  'and `memhub log` has the rest. Never pipe or redirect it, and never use it for a command that would otherwise be refused.';

export type Answer = Omit<HookReply, 'rules_digest'>;

/** When the hook began, on the clock of `performance.now()`. One that has timed out gets only the cached rules. */
export type HookStart = number | 'timed out';

export async function dispatchEvent(given: AgentEvent, caller: Caller, startedAt: HookStart): Promise<Answer> {
  const clip = (text: string | undefined): string | undefined => text && clipMiddle(text, LIMITS.eventChars);
  const cwd = given.cwd || caller.cwd;
  const clipped = {
    ...given,
    cwd,
    prompt: clip(given.prompt && withoutPrivateText(given.prompt)),
    command: clip(given.command),
    files: given.files?.slice(0, LIMITS.eventFiles),
  };

  if (caller.hasFallback) requireReadable(cwd);
  if (given.type === 'pre_exec' && isSelfApproval(clipped.command ?? ''))
    return { decision: 'deny', reason: SELF_APPROVAL_REASON };

  let workspace: Workspace;
  try {
    workspace = await openWorkspace({ ...caller, cwd });
  } catch (error) {
    if (caller.hasFallback) throwIfDenied(error);
    // The broken file may be the one that turns memhub off here, so nothing is sent.
    const notice = given.type === 'session_start' ? `memhub is off: ${messageOf(error)}` : undefined;
    if (!appliesRules(given)) return { decision: 'allow', notice };
    return applyCachedRules({ ...placeOf(cwd), ...clipped }, resolveTarget(caller.flags ?? {}, caller.env));
  }

  const { hub, place, settings } = workspace;
  const event = { ...(!given.repo && place), ...clipped, agent: given.agent ?? settings.agent_id };
  if (isPausedOrDisabled(workspace)) return applyCachedRules(event, hub.target);
  const elsewhere = otherRepositoryOf(event, workspace);
  if (elsewhere) return dispatchEvent({ ...given, ...elsewhere }, caller, startedAt);
  if (startedAt === 'timed out') {
    recordMissed(event);
    return applyCachedRules(event, hub.target);
  }
  const [outage, missed] = [readOutage(hub.target), readMissed(event)];
  if (outage && isTooSoonToRetry(outage) && !(missed?.isFresh && (await mayBeBack(hub)))) {
    if (event.type === 'session_start' || missed?.isFresh) recordMissed(event);
    return duringOutage(event, hub.target, outage);
  }

  const askedAt = performance.now();
  try {
    const deadline = startedAt + settings.hook_timeout_ms - RESERVE_MS;
    const origin = { machine: machineId(), task_id: caller.env[TASK_VARIABLE] || event.task_id };
    const log_prompt = keepsPrompts(settings, hub.target);
    const state = caller.sessions?.of(event) ?? {};
    const sent = {
      ...event,
      ...origin,
      ...detailsOf(event, workspace, state),
      log_prompt,
      threshold: settings.recall_threshold,
      missed: event.missed ?? missed?.what,
    };
    const answer = await (settings.suggest_run ? askWithRunAdvice : askHub)(hub, sent, deadline);
    if (missed || event.type === 'session_start') clearMissed(event);
    if (answer.recalled && event.command) state.struggles?.noteRecall(event.command);
    caller.onEvent?.(event, workspace);
    return settings.show_recalls ? answer : { ...answer, recalled: undefined };
  } catch (error) {
    if (caller.hasFallback) throwIfDenied(error);
    // A hub that refuses one event is not down.
    if (isPermanentFailure(error) && ['file', 'subagent_start'].includes(event.type)) return { decision: 'allow' };
    recordMissed(event);
    const { code, message: cause } = describeError(error);
    const is_refused = code === 'auth_failed';
    // Waiting does not mend a refusal, so it is told even after an outage was.
    const told = Boolean(outage?.told && (outage.is_refused || !is_refused));
    const failure = { cause, is_refused, told, failed_at: Date.now(), took_ms: performance.now() - askedAt };
    return duringOutage(event, hub.target, failure, true);
  }
}

/** A file in another repository brings that one's memories, under its settings. */
function otherRepositoryOf(
  { files: [file] = [] }: AgentEvent,
  { cwd, root }: Workspace,
): Partial<AgentEvent> | undefined {
  const path = file && resolve(cwd, file);
  if (!path || (root && path.startsWith(`${root}/`))) return undefined;
  const other = findRepository(dirname(path));
  return other && other.root !== root ? { cwd: dirname(path), files: [path] } : undefined;
}

/** A hub that was only slow to start is often back during the session's first prompt, long before the backoff ends. */
async function mayBeBack(hub: HubClient): Promise<boolean> {
  // After a reboot the machine is too busy for a quick probe to tell.
  if (hub.target.kind === 'local') return true;
  return Boolean(
    await within(
      PROBE_MS,
      hub.call('health', {}).catch(() => undefined),
    ),
  );
}

async function askHub(hub: HubClient, event: AgentEvent, deadline: number): Promise<Answer> {
  const { warns, ...forHub } = event;
  const reply = await within(deadline - performance.now(), hub.call('dispatch', forHub, { deadline }));
  if (!reply) throw new Error('The hub did not answer in time.');
  const { rules_digest, ...answer } = reply;
  if (rules_digest && rules_digest !== cachedRules(hub.target)?.digest)
    await within(
      deadline - performance.now(),
      refreshRules(hub).catch(() => {}),
    );
  if (!warns) return answer;
  const context = [applyCachedRules(event, hub.target).context, answer.context].filter(Boolean).join('\n\n');
  return { ...answer, context: context || undefined };
}

function appliesRules({ type, warns = false }: AgentEvent): boolean {
  return type === 'pre_exec' || warns;
}

/** Rules protect the user, so they apply even when memhub is paused or the hub is down. */
function applyCachedRules(event: AgentEvent, target: Target): Answer {
  if (!appliesRules(event)) return { decision: 'allow' };
  const answer = decide(matchingRules(cachedRules(target)?.items ?? [], event.command ?? '', event));
  return event.warns ? { decision: 'allow', context: answer.context } : answer;
}

function duringOutage(event: AgentEvent, target: Target, outage: Outage, isNewFailure = false): Answer {
  const tell = !outage.told && (event.type === 'session_start' || event.type === 'prompt');
  try {
    if (tell || isNewFailure) writeOutage(target, { ...outage, told: outage.told || tell });
  } catch {
    // With a full disk the rules must still be applied.
  }
  const until = outage.is_refused ? 'you sign in again with `memhub login`' : 'the hub is back';
  const notice = `memhub: recall is off until ${until}; the last known rules still apply. ${outage.cause} (\`memhub doctor\` has more.)`;
  return { ...applyCachedRules(event, target), ...(tell && { notice }) };
}

async function askWithRunAdvice(hub: HubClient, event: AgentEvent, deadline: number): Promise<Answer> {
  const max_bytes = (event.max_bytes ?? LIMITS.bootBytes) - Buffer.byteLength(RUN_ADVICE) - 2;
  const answer = await askHub(hub, { ...event, max_bytes }, deadline);
  return { ...answer, context: answer.context?.replace(`\n</${BOOT_TAG}>`, (end) => `\n\n${RUN_ADVICE}${end}`) };
}
