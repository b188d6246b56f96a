// One run of `memhub learn`, by hand or on the schedule. Each job is stored as it ends, so a run can stop anywhere.
import { join } from 'pathe';
import { type Asker, openOneShot, type OneShotOptions } from '../../agents/headless/one-shot.ts';
import type { Host } from '../../agents/host.ts';
import { type HubClient, SLOW } from '../../client/hub-client.ts';
import { homePath } from '../../client/paths.ts';
import { describeError, type ErrorDetail, MemhubError } from '../../protocol/errors.ts';
import { LEARN_ROLE, type LearningJob, type LearningPlan, type Learnt, LESSON_LIMITS } from '../../protocol/lessons.ts';
import { tryLock } from '../../system/owner-lock.ts';

/** After so many unusable replies in a row, the model is taken to be unfit. */
const MAX_BAD_REPLIES = 3;
export const CALL_SECONDS = 300;

export interface LearnOptions extends Omit<OneShotOptions, 'role'> {
  hub: HubClient;
  /** Without one, the hub asks its chat model. */
  host?: Host;
  onProgress?(done: number, report: LearnReport): void;
}

export interface LearnReport extends Omit<Learnt, 'problem'> {
  ok: boolean;
  /** How many were read, whole or in part. */
  sessions: number;
  /** As the agent counted them, or else an estimate. */
  tokens: number;
  failures: { session_id: string | null; message: string }[];
  /** Calls of the plan that were not made, or failed. */
  undone: number;
  error?: ErrorDetail;
}

export function emptyReport(): LearnReport {
  return { ok: true, sessions: 0, tokens: 0, proposals: [], dropped: [], cued: 0, failures: [], undone: 0 };
}

/** A failure is returned in the report, with what was stored before it. */
export async function learn({ jobs, max_tokens }: LearningPlan, options: LearnOptions): Promise<LearnReport> {
  const { host, signal, onProgress } = options;
  const lock = await tryLock(join(homePath('run'), 'learn'));
  if (!lock) throw new MemhubError('conflict', 'Another `memhub learn` is running.', 'Wait until it has ended.');
  const report = { ...emptyReport(), undone: jobs.length };
  const read = new Set<string>();
  let [asker, badReplies] = [undefined as Asker | undefined, 0];
  try {
    asker = host && (await openOneShot(host, { ...options, role: LEARN_ROLE }));
    for (const [index, job] of jobs.entries()) {
      signal.throwIfAborted();
      // The estimates may have been low.
      if (report.tokens + job.tokens > max_tokens) break;
      const session_id = job.kind === 'lessons' ? job.session_id : null;
      // A session is read in order, so its later parts would have to be paid for again.
      if (session_id && report.failures.some((failure) => failure.session_id === session_id)) continue;
      onProgress?.(index, report);
      const learnt = await runJob(job, asker, options, report).catch(unlessOvertaken);
      if (learnt?.problem) {
        const { message, is_lasting } = learnt.problem;
        if (is_lasting) throw new MemhubError('model_failed', message, MODEL_HINT);
        report.failures.push({ session_id, message });
        if (++badReplies < MAX_BAD_REPLIES) continue;
        throw new MemhubError('model_failed', `${badReplies} replies in a row were unusable.`, 'Try another model.');
      }
      report.undone--;
      if (!learnt) continue;
      badReplies = 0;
      if (session_id) report.sessions = read.add(session_id).size;
      report.proposals.push(...learnt.proposals);
      report.dropped.push(...learnt.dropped);
      report.cued += learnt.cued;
    }
  } catch (error) {
    report.error = describeError(error);
  } finally {
    asker?.close();
    lock.release();
  }
  const [failure] = report.failures;
  report.error ??= failure && { code: 'model_failed', message: failure.message };
  return { ...report, ok: !report.error };
}

const MODEL_HINT = 'Check the model and model_timeout_ms in `memhub config list`, or choose an agent with --agent.';

async function runJob(
  job: LearningJob,
  asker: Asker | undefined,
  { hub }: LearnOptions,
  spent: { tokens: number },
): Promise<Learnt> {
  if (!asker) {
    const learnt = await hub.call('finishLearningJob', { job }, SLOW);
    if (!learnt.problem?.is_lasting) spent.tokens += job.tokens;
    return learnt;
  }
  const { prompt } = await hub.call('getLearningPrompt', { job }, SLOW);
  const { text, tokens } = await asker.ask(prompt);
  spent.tokens += tokens || job.tokens;
  if (text.length <= LESSON_LIMITS.replyChars) return hub.call('finishLearningJob', { job, reply: text }, SLOW);
  const problem = { message: "The model's reply is too long.", is_lasting: false };
  return { proposals: [], dropped: [], cued: 0, problem };
}

/** Since the plan, its session was forgotten, or another machine did the job. */
function unlessOvertaken(error: unknown): undefined {
  if (error instanceof MemhubError && ['not_found', 'conflict'].includes(error.code)) return undefined;
  throw error;
}
