// Running another version of memhub: a staged file, a download, or the previous one.
import { execFile } from 'node:child_process';
import { argumentsToRun } from '../client/program.ts';
import { type ErrorDetail, MemhubError } from '../protocol/errors.ts';

const TIMEOUT_MS = 300_000;

/** Returns the JSON that it prints, even with `ok: false`. */
export function runProgram<Result>(file: string, args: string[]): Promise<Result & { error?: ErrorDetail }> {
  return new Promise((resolve, reject) => {
    const options = { timeout: TIMEOUT_MS, windowsHide: true };
    execFile(process.execPath, argumentsToRun(file, ['--json', ...args]), options, (failure, stdout, stderr) => {
      try {
        resolve(JSON.parse(stdout));
      } catch {
        const cause =
          /^\w*Error\b.{0,300}/m.exec(stderr)?.[0] ?? `it ended with ${failure?.signal ?? failure?.code ?? 0}`;
        reject(
          new MemhubError(
            'cli_install_failed',
            `That memhub does not run here: ${cause}`,
            'The installed one was kept.',
          ),
        );
      }
    }).stdin?.end();
  });
}

/** Throws unless the file starts on this machine, and is that version. */
export async function tryProgram(file: string, expected: string): Promise<void> {
  const { version, error } = await runProgram<{ version?: string }>(file, ['--version']);
  if (version === expected) return;
  const message = error?.message ?? `The file should be memhub ${expected}, and says that it is ${version}.`;
  throw new MemhubError('cli_install_failed', message, 'The installed memhub was kept.');
}
