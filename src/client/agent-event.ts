// What a hook tells the hub of an agent's event. Output and messages stay here, but for what recall needs, masked.
import { dirname, relative, resolve } from 'pathe';
import { errorLinesOf } from '../digest/error-lines.ts';
import { isFollowUp } from '../protocol/follow-ups.ts';
import { LIMITS } from '../protocol/limits.ts';
import { withoutPrivateText } from '../protocol/private-text.ts';
import type { HookEvent } from '../protocol/hook-events.ts';
import { maskSecrets } from '../protocol/secrets/mask.ts';
import { clipMiddle } from '../protocol/text.ts';
import { realPath } from '../system/files.ts';
import { packageOf } from './packages.ts';
import type { SessionState } from './session-states.ts';
import { type Result, Struggles } from './struggles.ts';
import type { Workspace } from './workspace.ts';

export type Outcome = Pick<HookEvent, 'exit_code' | 'output'>;

export interface AgentEvent extends HookEvent {
  /** For post_exec: this host takes no context before a command, so rule warnings are given after it. */
  warns?: boolean;
  /** How a command or a turn ended. It may read a file, so it is called only once it is needed. */
  outcome?(): Outcome;
  /** For prompt: what the agent said last, from its transcript. It is called only for a follow-up. */
  previousMessage?(): string | undefined;
}

/** The fields to send in place of the event's own. It also updates the session's state. */
export function detailsOf(event: AgentEvent, { settings, root }: Workspace, state: SessionState): Partial<HookEvent> {
  const { type } = event;
  const { capture_mode } = settings;
  const outcome: Outcome = { exit_code: event.exit_code, output: event.output, ...event.outcome?.() };
  const output = outcome.output && withoutPrivateText(outcome.output);
  if (type === 'stop' && output) state.lastMessage = output.slice(-LIMITS.outputChars);
  const error = type === 'post_exec' ? (event.error ?? errorLinesOf({ ...event, ...outcome, output })) : undefined;
  return {
    capture_mode,
    output: undefined,
    ...(capture_mode !== 'off' && captured(event, { ...outcome, output })),
    error: error && maskSecrets(error),
    struggled: endsStruggle(event, { ...outcome, error }, state) || undefined,
    last_message: type === 'prompt' ? takeLastMessage(event, state) : undefined,
    package: packageInHand(event, root, state),
  };
}

function captured({ type }: AgentEvent, { exit_code, output }: Outcome): Outcome {
  const isFailure = output !== undefined && exit_code !== 0 && (type !== 'post_exec' || exit_code !== undefined);
  return {
    exit_code,
    output: isFailure ? clipMiddle(maskSecrets(clipMiddle(output, LIMITS.eventChars)), LIMITS.outputChars) : undefined,
  };
}

function endsStruggle({ type, command, transient }: AgentEvent, result: Result, state: SessionState): boolean {
  return type === 'post_exec' && !transient && (state.struggles ??= new Struggles()).endsWith({ ...result, command });
}

/** A message counts for the next prompt only. */
function takeLastMessage(event: AgentEvent, state: SessionState): string | undefined {
  const kept = state.lastMessage;
  delete state.lastMessage;
  if (!isFollowUp(event.prompt ?? '')) return undefined;
  const message = event.last_message ?? kept ?? event.previousMessage?.();
  // Masked before the last cut, since half of a secret would not be recognised.
  const masked = message && maskSecrets(withoutPrivateText(message).slice(-LIMITS.outputChars));
  return masked?.slice(-LIMITS.lastMessageChars).toWellFormed();
}

/** That of the file being touched, else that of the working folder, else that of the file touched last. */
function packageInHand(event: AgentEvent, root: string | undefined, state: SessionState): string | undefined {
  const { repo, files: [file] = [], cwd = '' } = event;
  const ofFile = root && file && packageOf(root, relative(root, dirname(realPath(resolve(cwd, file)))));
  if (ofFile) state.inHand = { repo, package: ofFile };
  return ofFile || (event.package ?? (state.inHand?.repo === repo ? state.inHand?.package : undefined));
}
