// Running `docker compose` on the files in memhub's Docker folder.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'pathe';
import { displayPath, homePath } from '../../client/paths.ts';
import { errnoOf, MemhubError } from '../../protocol/errors.ts';
import { isNewer } from '../../protocol/version.ts';

/** The first version with `up --wait-timeout`. */
const OLDEST_COMPOSE = '2.17.0';
const PROBE_MS = 30_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const SHOWN_LINES = 12;

interface Outcome {
  stdout: string;
  /** What Docker said, if it failed. */
  problem?: string;
}

function docker(args: string[], options: { cwd?: string; timeout?: number }): Promise<Outcome> {
  // A shell's variables would win over .env, and its COMPOSE_FILE would aim `down` at another project.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(COMPOSE|MEMHUB)_/i.test(name)));
  return new Promise((resolve, reject) => {
    const settings = { ...options, env, maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true };
    execFile('docker', args, settings, (failure, stdout, stderr) => {
      if (errnoOf(failure) === 'ENOENT')
        return reject(
          unavailable('Docker is not installed, or not on PATH.', 'See https://docs.docker.com/get-docker/.'),
        );
      if (!failure) return resolve({ stdout });
      resolve({
        stdout,
        problem: failure.killed ? 'no answer in time' : lastLines(stderr || stdout) || failure.message,
      });
    }).stdin?.end();
  });
}

/** Throws unless there is a Docker with Compose, whose daemon this user can reach. */
export async function requireDocker(): Promise<void> {
  const plugin = await docker(['compose', 'version', '--short'], { timeout: PROBE_MS });
  const install = `Install Compose ${OLDEST_COMPOSE} or later: https://docs.docker.com/compose/install/.`;
  if (plugin.problem) throw unavailable('Docker has no `docker compose`.', install);
  const version = /\d+\.\d+\.\d+/.exec(plugin.stdout)?.[0];
  if (version && isNewer(OLDEST_COMPOSE, version)) throw unavailable(`Docker Compose ${version} is too old.`, install);

  const { problem } = await docker(['version'], { timeout: PROBE_MS });
  if (!problem) return;
  const hint = /permission denied/i.test(problem)
    ? 'Add your user to the docker group and log in again, or use rootless Docker.'
    : 'Start Docker, and run this again.';
  throw unavailable(`Docker's daemon cannot be reached: ${problem}`, hint);
}

/** Returns its stdout. It runs in the Docker folder without --file, so that compose.override.yaml applies too. */
export async function compose(...args: string[]): Promise<string> {
  const file = join(homePath('docker'), 'compose.yaml');
  // Otherwise Compose would search the parent folders.
  if (!existsSync(file))
    throw new MemhubError('docker_failed', `${displayPath(file)} is missing.`, '`memhub setup --docker` writes it.');
  const { stdout, problem } = await docker(['compose', ...args], { cwd: homePath('docker') });
  if (!problem) return stdout;
  const hint = `Look into it with \`docker compose\` in ${displayPath(homePath('docker'))}, and run this again.`;
  throw new MemhubError('docker_failed', `\`docker compose ${args.join(' ')}\` failed:\n${problem}`, hint);
}

export function lastLines(output: string): string {
  return output.trim().split(/\r?\n/).slice(-SHOWN_LINES).join('\n');
}

function unavailable(message: string, hint: string): MemhubError {
  return new MemhubError('docker_unavailable', message, hint);
}
