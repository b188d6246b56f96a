// Loads installed adapters. Their code runs only in a child process, never in the Runtime or a user's command.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { dirname } from 'pathe';
import type { Adapter } from '../../agents/headless/adapter.ts';
import { argumentsToRun, cleanEnvironment, RUNNING_FILE } from '../../client/program.ts';
import { messageOf } from '../../protocol/errors.ts';
import { oneLine } from '../../protocol/text.ts';
import { parseJson } from '../../system/json.ts';

const PROBE_MS = 10_000;
/** Without it, Deno does not look in an adapter's node_modules. */
export const DENO_NODE_MODULES_FLAGS = ['--node-modules-dir=manual'];

export type Probe = { name?: string; problem?: string };

export async function loadAdapter(file: string): Promise<Adapter> {
  if (!existsSync(file)) throw new Error(`${file} is missing.`);
  const module = await __import(pathToFileURL(file).href);
  // TypeScript's CommonJS output has its default export one level down.
  const exported = [module.default, (module.default as typeof module | undefined)?.default] as Partial<Adapter>[];
  const adapter = exported.find((candidate) => typeof candidate?.run === 'function');
  if (!adapter) throw new Error('Its default export is not an object with a `run` function.');
  return adapter as Adapter;
}

/** Loads the adapter in a child process, and returns its name or why it failed. */
export function probeAdapter(file: string): Promise<Probe> {
  const args = argumentsToRun(RUNNING_FILE, ['adapter', 'probe', '--', file], DENO_NODE_MODULES_FLAGS);
  const cwd = existsSync(file) ? dirname(file) : undefined;
  const options = {
    cwd,
    env: cleanEnvironment(),
    timeout: PROBE_MS,
    killSignal: 'SIGKILL',
    windowsHide: true,
  } as const;
  return new Promise((resolve) => {
    execFile(process.execPath, args, options, (failure, stdout, stderr) => {
      const probe = parseJson(stdout.trimEnd().split('\n').at(-1)!) as { memhub_probe?: Probe } | undefined;
      const ending = /^\w*Error\b.{0,300}/m.exec(stderr)?.[0] ?? `exit code ${failure?.code ?? 0}`;
      const problem = failure?.killed
        ? `It did not load within ${PROBE_MS / 1000} s.`
        : `It ended as it loaded: ${ending}`;
      resolve(probe?.memhub_probe ?? { problem });
    }).stdin?.end();
  });
}

/** The child's side of `probeAdapter`. The result gets its own line, after whatever the adapter printed. */
export async function probeInProcess(file: string): Promise<string> {
  const memhub_probe = await loadAdapter(file).then(
    ({ name }): Probe => ({ name: typeof name === 'string' ? name : undefined }),
    (error): Probe => ({ problem: oneLine(stripVTControlCharacters(messageOf(error))) }),
  );
  return `\n${JSON.stringify({ memhub_probe })}`;
}
