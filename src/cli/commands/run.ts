import { run, type Run } from '../../run/run.ts';
import type { Wrapper } from '../command.ts';
import { messages } from '../terminal.ts';

const STDERR = 2;

export const command: Wrapper<Run> = {
  purpose:
    'Run a command, keep its whole output in a log, and print a digest that keeps the failures. It exits with the ' +
    "command's code.\nEvery argument after the command's name is passed to it, so --json goes before it.",
  args: {
    command: { type: 'positional', required: true, description: 'The program and its arguments; no shell reads them' },
  },
  examples: ['memhub run npm test', 'memhub --json run pytest -x tests/', "memhub run sh -c 'make && make check'"],
  wrap: (argv, json) =>
    run(argv, { tell: (message) => messages.log(`[memhub] ${message}`), passThrough: json ? STDERR : 'inherit' }),
  text({ run_id, exit_code, summary, log_path, raw_tokens, summary_tokens }) {
    const more = summary.includes('[… line') ? ` (memhub log ${run_id} --lines A:B)` : '';
    const footer =
      log_path && `[memhub] exit ${exit_code}; about ${raw_tokens} → ${summary_tokens} tokens; log: ${log_path}${more}`;
    return [summary, footer].filter(Boolean).join('\n');
  },
};
