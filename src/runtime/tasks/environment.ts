// The environment that tasks run with. An agent may need API keys from the user's shell, so commands send them to the
// Runtime over its private socket. They are kept in memory only: not in a file, not on the hub, and not in the
// environment of the Runtime's other child processes.
import { HOSTS } from '../../agents/hosts/index.ts';
import { thisMachine } from '../../agents/machine.ts';
import { exportedProxyKey } from '../../client/llm-proxy.ts';
import type { Env } from '../../client/paths.ts';
import { pickVariables } from '../../client/program.ts';
import { loadSettings } from '../../client/settings.ts';
import { TARGET_VARIABLES } from '../../client/target.ts';
import { splitList } from '../../protocol/text.ts';
import { within } from '../../system/time.ts';
import { SHELL_VARIABLES } from '../variables.ts';

/** Several agents, and installed adapters, read these model providers' variables. */
const PROVIDER_VARIABLES = /^(ANTHROPIC|OPENAI|OPENROUTER)_/;
/** The command that starts a Runtime sends the variables right afterwards. A queued task waits this long for them. */
const WAIT_FOR_VARIABLES_MS = 2000;

export async function collectTaskVariables(env: Env): Promise<Env> {
  const { task_variables = '' } = (await loadSettings(env)).settings;
  const ofProviders = Object.keys(env).filter((name) => PROVIDER_VARIABLES.test(name));
  const ofHosts = HOSTS.flatMap((host) => host.headless?.variables?.({ ...thisMachine(), env }) ?? []);
  return pickVariables(env, [...SHELL_VARIABLES, ...ofProviders, ...ofHosts, ...splitList(task_variables)]);
}

export class TaskEnvironment {
  private variables: Env = {};
  private onReceived = (): void => {};
  private readonly firstReceived = within(
    WAIT_FOR_VARIABLES_MS,
    new Promise<void>((resolve) => (this.onReceived = resolve)),
  );

  /** Replaces the variables that were received before. */
  receive(variables: Env): void {
    this.variables = variables;
    this.onReceived();
  }

  /** The Runtime's own MEMHUB_* variables win, so that the task's hooks reach the same hub. */
  async build(): Promise<Env> {
    await this.firstReceived;
    const llmProxyKey = { MEMHUB_API_KEY: exportedProxyKey() };
    return { ...llmProxyKey, ...process.env, ...this.variables, ...pickVariables(process.env, TARGET_VARIABLES) };
  }
}

export function findSecretValues(env: Env): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    /(KEY|TOKEN|SECRET|PASSWORD)$/i.test(name) && value.length >= 8 ? [value] : [],
  );
}
