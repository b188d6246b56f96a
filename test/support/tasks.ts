// A user whose node runs tasks, with an adapter that takes each prompt for a shell script.
import { expect } from 'vitest';
import { killProcess } from './kills.ts';
import { eventually, newUser } from './user.ts';

const SHELL_ADAPTER = `export default { name: 'shell', run: (task) => task.exec('sh', [], { input: task.prompt }) };`;

/** Keeps a task busy until the file `go` exists. */
export const UNTIL_GO = 'while [ ! -e go ]; do sleep 0.1; done';

export async function userWithNode(options, ...flags) {
  const user = newUser(options);
  await user.json(['adapter', 'install', user.write('shell.mjs', SHELL_ADAPTER)]);
  await user.json(['runtime', 'allow', '.']);
  // Or else the Runtime would start the hub, as a process.
  if (!user.env.MEMHUB_BASE_URL) await user.json(['hub', 'start']);
  await user.json(['runtime', 'start', ...flags]);
  return { user, ...tasksOf(user) };
}

export function tasksOf(user, agent = 'shell') {
  const argsOf = (prompt, flags) => ['task', 'run', prompt, '--agent', agent, ...flags];
  const logOf = ({ id }) => user.json(['task', 'logs', id]);
  return {
    run: (prompt, ...flags) => user.json(argsOf(prompt, flags)),
    fail: (prompt, ...flags) => user.json(argsOf(prompt, flags), { code: 1 }),
    queue: (prompt, ...flags) => user.json(argsOf(prompt, ['--detach', ...flags])),
    follow: (prompt, ...flags) => user.start([...user.command, ...argsOf(prompt, flags)]),
    logOf,
    reaches: (task, state, timeout) => eventually(async () => expect(await logOf(task)).toMatchObject(state), timeout),
  };
}

/** The hub, the Runtime, the jobs that it starts in its own time with their git, and a namespace's keeper. */
const NOT_OF_A_TASK = / (serve --store|runtime (serve|check)|connector scheduled|-c core\.fsmonitor=|-e const ready)/;

export const strays = (user) => user.processes().filter((line) => !NOT_OF_A_TASK.test(line));

export async function kill(user, resident) {
  const { pid } = await user.json([resident, 'status']);
  await killProcess(pid);
  return pid;
}
