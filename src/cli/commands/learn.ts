import type { Host } from '../../agents/host.ts';
import { HOSTS } from '../../agents/hosts/index.ts';
import { programOf } from '../../agents/machine.ts';
import { SLOW } from '../../client/hub-client.ts';
import { identityOf } from '../../client/target.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { HistorySummary } from '../../protocol/history.ts';
import { counted } from '../../protocol/text.ts';
import { whyNotScheduled } from '../../runtime/connectors/status.ts';
import { CALL_SECONDS, emptyReport, learn } from '../../runtime/lessons/learn.ts';
import { pausedRepos, readSchedule, writeSchedule } from '../../runtime/lessons/schedule.ts';
import { namedHosts } from '../agent-choice.ts';
import { defineCommand } from '../command.ts';
import { seconds, usageError, wholeNumber } from '../parse.ts';
import { reviewProposals } from '../review-proposals.ts';
import { lines, MARKS } from '../style.ts';
import { messages, showProgress } from '../terminal.ts';
import { idleText, jobsText, planText, reportText, scheduleText, throughText, tokensText } from '../text/lessons.ts';
import { reviewedText } from '../text/proposals.ts';

const READERS = HOSTS.filter((host) => host.oneShot);
const READER_IDS = READERS.map(({ id }) => id).join(', ');
const DAILY_TOKENS = 50_000;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export const command = defineCommand({
  purpose:
    "Have a model propose lessons from this project's past sessions, and write cues for your notes that have none. It spends your tokens, and first says about how many.",
  args: {
    session: { type: 'positional', required: false, description: 'Only this session, by its id in `memhub history`' },
    all: { type: 'boolean', description: 'Every project that is not paused' },
    from: { type: 'string', valueHint: 'AGENT', description: "Only this agent's sessions" },
    only: { type: 'enum', options: ['lessons', 'cues'], description: 'Do only one of the two' },
    again: { type: 'boolean', description: 'Read the named session although it was read before' },
    limit: { type: 'string', valueHint: 'N', description: 'At most this many sessions, newest first (default: 20)' },
    'max-tokens': {
      type: 'string',
      valueHint: 'N',
      description: `Spend at most about this many (default: 150000; on the schedule, ${DAILY_TOKENS} a day)`,
    },
    agent: {
      type: 'string',
      valueHint: 'NAME',
      description: `Which agent reads: ${READER_IDS} (default: chat_model, or else the one that you use most)`,
    },
    model: { type: 'string', valueHint: 'NAME', description: "The agent's model (default: its own choice)" },
    timeout: { type: 'string', valueHint: 'TIME', description: 'For each reply of the agent (default: 5m)' },
    schedule: { type: 'enum', options: ['daily', 'off'], description: 'Learn from every project once a day, or stop' },
    'dry-run': { type: 'boolean', description: 'Show what it would read, and spend nothing' },
  },
  examples: [
    'memhub learn',
    'memhub learn --all --dry-run',
    'memhub learn --agent claude --model haiku --limit 5 --yes',
    'memhub learn --schedule daily --max-tokens 30000',
  ],
  async run({ args, list, caller, interactive, confirm, drainedWorkspace }) {
    const { session, all, only, again, model, schedule, 'dry-run': dry_run = false } = args;
    if (again && !session) throw usageError('--again needs a session.', 'For example: memhub learn ID --again');
    if (schedule && (session || args.from || only || args.limit || args.timeout || dry_run))
      throw usageError('The schedule covers every project.', 'It takes only --max-tokens, --agent and --model.');
    if (schedule === 'off') return (writeSchedule(undefined), { schedule: null });
    const timeoutMs = 1000 * (seconds(args.timeout, 'timeout') ?? CALL_SECONDS);
    const max_tokens = wholeNumber(args['max-tokens'], 'max-tokens') ?? (schedule && DAILY_TOKENS);
    const bounds = { max_tokens, limit: wholeNumber(args.limit, 'limit') };
    const [named, from] = [oneHost(list('agent'), 'agent'), oneHost(list('from'), 'from')];

    const { hub, place, settings } = await drainedWorkspace();
    const wanted = { session_id: session, all, only, again, agent: from?.id, except_repos: all ? pausedRepos() : [] };
    const plan = await hub.call('planLearning', { ...place, ...wanted, ...bounds }, SLOW);
    const history = await hub.call('summariseHistory', place);
    if (!schedule && plan.jobs.length === 0)
      return { ...emptyReport(), dry_run, plan, note: idleText(plan, history, args) };
    const host = plan.model && !named && !model ? undefined : chooseReader(named, history);
    const through = { agent: host?.id ?? null, model: host ? (model ?? null) : plan.model };

    if (schedule) {
      await confirm(`Spend up to ${tokensText(plan.max_tokens)} a day on every project, ${throughText(through)}?`);
      const { last } = readSchedule() ?? {};
      // Choosing again retries a run that failed before it spent anything.
      const kept = last?.error && !last.tokens ? undefined : last;
      writeSchedule({ hub: identityOf(hub.target), ...through, max_tokens: plan.max_tokens, last: kept });
      return { schedule: readSchedule()!, not_scheduled: await whyNotScheduled(settings) };
    }
    if (dry_run) return { dry_run, plan, through };
    messages.log(planText(plan, through));
    await confirm('Spend them?');

    const report = await untilInterrupted((signal) =>
      learn(plan, {
        hub,
        host,
        model,
        timeoutMs,
        signal,
        env: caller.env,
        onProgress: (done, { proposals }) =>
          showProgress(`Reading ${done + 1} of ${plan.jobs.length}… ${counted(proposals.length, 'lesson')} so far`),
      }),
    );
    const result = { ...report, dry_run, plan, through };
    if (!interactive || !report.ok || report.proposals.length === 0) return result;
    showProgress();
    messages.log(reportText(report, plan, { listsProposals: false }));
    return { reviewed: await reviewProposals(hub, report.proposals) };
  },
  text(result) {
    if ('reviewed' in result && result.reviewed) return reviewedText(result.reviewed);
    if ('schedule' in result && result.schedule !== undefined) {
      const why = result.not_scheduled;
      if (!result.schedule) return `${MARKS.ok} memhub learns only when you ask it to.`;
      return lines(`${MARKS.ok} ${scheduleText(result.schedule)}`, why && `${MARKS.warn} ${why.message} ${why.hint}`);
    }
    if ('note' in result) return result.note;
    if ('proposals' in result) return reportText(result, result.plan, { listsProposals: true });
    return lines(jobsText(result.plan!.jobs), '', planText(result.plan!, result.through!));
  },
});

function oneHost(names: string[], option: string): Host | undefined {
  const hosts = namedHosts(names);
  if (hosts && hosts.length !== 1) throw usageError(`--${option} takes one agent.`, `For example: --${option} codex`);
  return hosts?.[0];
}

function chooseReader(named: Host | undefined, { agents }: HistorySummary): Host {
  if (named && !named.oneShot)
    throw usageError(`${named.name} cannot be run without tools and a saved session.`, `Choose from: ${READER_IDS}.`);
  const installed = (named ? [named] : READERS).filter(programOf);
  const [mostUsed] = installed.sort((a, b) => (agents[b.id] ?? 0) - (agents[a.id] ?? 0));
  if (mostUsed) return mostUsed;
  throw new MemhubError(
    'model_failed',
    named ? `${named.name} is not on the PATH.` : `No chat model is set, and none of ${READER_IDS} is on the PATH.`,
    'Install the agent, or set model_url and chat_model with `memhub config set`.',
  );
}

/** The first signal stops the agent, and lets the run report what it has stored. A second one ends the process. */
async function untilInterrupted<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort(new MemhubError('cancelled', 'It was interrupted.'));
  for (const name of SIGNALS) process.once(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
  }
}
