// An agent may need keys from the user's shell. A command lends them to the Runtime over its private socket, so they are
// in no file, never reach the hub, and are not in the environment of anything else that the Runtime starts.
import { HOSTS } from '../../agents/hosts/index.ts';
import { thisMachine } from '../../agents/machine.ts';
import { exportedGatewayKey } from '../../client/gateway-keys.ts';
import type { Env } from '../../client/paths.ts';
import { pickVariables } from '../../client/program.ts';
import { loadSettings } from '../../client/settings.ts';
import { TARGET_VARIABLES } from '../../client/target.ts';
import { splitList } from '../../protocol/text.ts';
import { within } from '../../system/time.ts';
import { SHELL_VARIABLES } from '../variables.ts';

/** Several agents, and installed adapters, read these model providers' variables. */
const PROVIDER_VARIABLES = /^(ANTHROPIC|OPENAI|OPENROUTER)_/;
/** Whoever starts a Runtime lends right after, and a queued task should not beat them to it. */
const FIRST_LOAN_MS = 2000;

export async function variablesToLend(env: Env): Promise<Env> {
  const { task_variables = '' } = (await loadSettings(env)).settings;
  const ofProviders = Object.keys(env).filter((name) => PROVIDER_VARIABLES.test(name));
  const ofHosts = HOSTS.flatMap((host) => host.headless?.variables?.({ ...thisMachine(), env }) ?? []);
  return pickVariables(env, [...SHELL_VARIABLES, ...ofProviders, ...ofHosts, ...splitList(task_variables)]);
}

export class Loan {
  private variables: Env = {};
  private onLoan = (): void => {};
  private readonly first = within(FIRST_LOAN_MS, new Promise<void>((resolve) => (this.onLoan = resolve)));

  /** It replaces the one before. */
  accept(variables: Env): void {
    this.variables = variables;
    this.onLoan();
  }

  /** For a task. Its hooks must reach the Runtime's own hub. */
  async environment(): Promise<Env> {
    await this.first;
    const llmProxyKey = { MEMHUB_API_KEY: exportedGatewayKey() };
    return { ...llmProxyKey, ...process.env, ...this.variables, ...pickVariables(process.env, TARGET_VARIABLES) };
  }
}

export function secretsIn(env: Env): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    /(KEY|TOKEN|SECRET|PASSWORD)$/i.test(name) && value.length >= 8 ? [value] : [],
  );
}
