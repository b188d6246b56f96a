// The npm package ships this file as its types, so it holds nothing else.

/** The default export of an adapter's package: what lets `memhub task run --agent NAME` drive one more agent. */
export interface Adapter {
  /** For `--agent`: lower-case letters, digits and dashes. */
  name: string;
  /** Resolves, with the agent's last message if it has one, when the task has succeeded; rejects when it has failed. */
  run(task: AdapterTask): Promise<string | void>;
}

/** Each task has a process of its own. When the task ends, so does every process that it started. */
export interface AdapterTask {
  id: string;
  prompt: string;
  /** A folder that the user has allowed. It is also the working folder. */
  cwd: string;
  /** Fires when the task is cancelled or runs out of time, two seconds before its processes are killed. */
  signal: AbortSignal;
  /** Shows one or more whole lines to whoever follows the task. */
  output(text: string): void;
  /** Runs a program from PATH, with no shell. Rejects, with the end of its stderr, unless it exits with 0. */
  exec(program: string, args: string[], options?: ExecOptions): Promise<void>;
}

export interface ExecOptions {
  /** Written to its stdin, which is then closed. A prompt is safest here: no program takes it for an option. */
  input?: string;
  /** Gets each line of its stdout. By default the lines are the task's output. */
  onLine?(line: string): void;
}
