import { machineId } from '../../client/machine.ts';
import { resolveUserPath } from '../../client/paths.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { type Task, TaskStatus } from '../../protocol/tasks.ts';
import { ageOf, clipBytes, oneLine, withPlainLineEnds } from '../../protocol/text.ts';
import { defineCommand, type Group } from '../command.ts';
import { PAGING, TIME_LIMIT } from '../options.ts';
import { oneOf, seconds, usageError, wholeNumber } from '../parse.ts';
import { columns, dim, lines } from '../style.ts';
import { cancelAndWait, followTask, readLog, resultOf, shortId, stateText, ensureLocalRuntime } from '../tasks.ts';
import { readStdin, refusePipedText } from '../stdin.ts';
import { hubForNewTask, hubWithTask, listAllTasks } from '../team/tasks.ts';
import { messages } from '../terminal.ts';

const ID = { id: { type: 'positional', required: true, description: 'From `memhub task list`' } } as const;

const run = defineCommand({
  purpose:
    'Have an agent do a task headless, with its own sandbox and permissions. Ctrl-C cancels it.\nThe folder must be allowed on that machine first: `memhub runtime allow DIR`.',
  args: {
    prompt: { type: 'positional', required: false, description: 'What to do (default: standard input)' },
    agent: { type: 'string', required: true, valueHint: 'NAME', description: "codex, claude, hermes, or an adapter's" },
    cwd: { type: 'string', valueHint: 'DIR', description: 'Where it works (default: this folder)' },
    node: { type: 'string', valueHint: 'NAME', description: 'Which machine, by node key or name (default: this one)' },
    ...TIME_LIMIT,
    detach: { type: 'boolean', description: 'Queue it and return; it waits up to a day for a node that is offline' },
  },
  takesWords: true,
  examples: [
    `memhub task run 'Find out why the refund test is flaky' --agent codex`,
    `memhub task run 'Update the changelog' --agent claude --cwd '~/shop' --node build-box --detach`,
  ],
  async run({ args, caller, json, workspace }) {
    const timeout_s = seconds(args.timeout, 'timeout');
    const prompt = await promptFrom(args.prompt);
    const hub = await hubForNewTask(await workspace(), args.node);
    await ensureLocalRuntime(hub, caller);
    const { agent, node, cwd = '.' } = args;
    // Only the node knows its own home.
    const isInHome = node && /^~($|[\\/])/.test(cwd);
    const draft = {
      prompt,
      agent,
      node,
      timeout_s,
      cwd: isInHome ? cwd : resolveUserPath(cwd),
      machine: machineId(),
    };
    const task = await hub.call('queueTask', draft);
    if (maskSecrets(prompt) !== prompt) messages.warn('The prompt seems to hold a secret. The agent gets it masked.');
    if (args.detach) return task;
    messages.log(dim(`Task ${shortId(task)}: ${task.agent} in ${task.cwd}`));
    const result = resultOf(await followTask(hub, task, { caller, json, owns: true }));
    // Standard output holds the agent's own, and nothing else.
    if (!json) messages.log(stateText(result));
    if (result.status === 'refused' && node && !args.cwd) messages.info('--cwd names a folder on that machine.');
    return result;
  },
  text: (task) => ('output' in task ? '' : `Queued. To follow it: memhub task logs ${shortId(task)} --follow`),
});

const list = defineCommand({
  purpose: 'List your tasks, newest first.',
  args: {
    status: { type: 'string', description: `Only those in one state: ${TaskStatus.options.join(', ')}` },
    ...PAGING,
  },
  examples: ['memhub task list', 'memhub task list --status running'],
  async run({ args: { status, limit, cursor }, workspace }) {
    const filter = { status: status === undefined ? undefined : oneOf(status, TaskStatus.options, '--status') };
    return listAllTasks(await workspace(), { ...filter, limit: wholeNumber(limit, 'limit'), cursor });
  },
  text: ({ items, next_cursor }) =>
    lines(
      columns(items.map(rowOf)) || 'No tasks. See `memhub task run --help`.',
      next_cursor && dim(`There are more: add --cursor ${next_cursor}`),
    ),
});

const logs = defineCommand({
  purpose: "Print a task's output, and its state.",
  args: {
    ...ID,
    follow: { type: 'boolean', alias: 'f', description: 'Keep printing until it ends; exit 1 unless it succeeds' },
  },
  examples: ['memhub task logs 3f9c21ab --follow'],
  async run({ args: { id, follow }, caller, json, workspace }) {
    const hub = await hubWithTask(await workspace(), id);
    const task = await hub.call('getTask', { id });
    const log = follow ? resultOf(await followTask(hub, task, { caller, json })) : await readLog(hub, task, json);
    if (!json) messages.log(stateText(log));
    return log;
  },
  text: () => '',
});

const cancel = defineCommand({
  purpose: 'Stop a task, and every process that it started.',
  args: ID,
  examples: ['memhub task cancel 3f9c21ab'],
  run: async ({ args: { id }, workspace }) => cancelAndWait(await hubWithTask(await workspace(), id), id),
  text: (task) => (task.cancelled_at ? stateText(task) : `It had already ended. ${stateText(task)}`),
});

export const command: Group = {
  defaultCommand: 'list',
  purpose: 'The hub queues a task, and the Runtime on one of your machines runs an agent for it.',
  commands: { run, list, logs, cancel },
};

async function promptFrom(given: string | undefined): Promise<string> {
  const isPiped = given === '-' || (given === undefined && !process.stdin.isTTY);
  if (!isPiped) await refusePipedText();
  const prompt = isPiped ? await readStdin(LIMITS.documentBytes) : given;
  if (prompt?.trim()) return withPlainLineEnds(prompt);
  throw usageError('There is no prompt.', 'Give it as an argument or on standard input.');
}

function rowOf(task: Task): string[] {
  return [shortId(task), task.status, task.agent, dim(ageOf(task.created_at)), clipBytes(oneLine(task.prompt), 70)];
}
