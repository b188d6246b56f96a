import { poll } from '../../system/time.ts';
import type { Env } from '../paths.ts';
import { NETWORK_VARIABLES, pickVariables, spawnDetached } from '../program.ts';
import { variableOf } from '../settings.ts';
import { Staging } from './staging.ts';
import { lowerPriority } from '../../system/priority.ts';

const START_MS = 10_000;

/** Starts `model install` as a process of its own, and returns once `modelStatus` can tell of it. */
export async function installInBackground(modelsDir: string, env: Env): Promise<void> {
  const child = spawnDetached(['model', 'install'], {
    ...pickVariables(env, [...NETWORK_VARIABLES, 'HF_ENDPOINT', 'USERNAME']),
    [variableOf('local_model')]: 'on',
    [variableOf('models_dir')]: modelsDir,
  });
  const staging = new Staging(modelsDir);
  await poll(() => child.exitCode !== null || child.signalCode !== null || staging.isInUse(), START_MS);
  lowerPriority(child);
}
