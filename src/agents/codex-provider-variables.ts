import { join } from 'pathe';
import type { Env } from '../client/paths.ts';
import { isTable, valueAt } from '../system/config-files/format.ts';
import { TOML } from '../system/config-files/toml.ts';
import { peek } from './config-edits.ts';
import { codex } from './hosts/codex.ts';
import { thisMachine } from './machine.ts';

/** The variables in which the user's Codex looks for its providers' keys and headers. */
export function codexKeyVariables(env: Env): string[] {
  const machine = { ...thisMachine(), env };
  const config = { file: join(codex.folder(machine), 'config.toml'), format: TOML };
  const valuesOf = (table: unknown): unknown[] => (isTable(table) ? Object.values(table) : []);
  return valuesOf(peek(machine, config, ['model_providers']))
    .flatMap((provider) => [valueAt(provider, ['env_key']), ...valuesOf(valueAt(provider, ['env_http_headers']))])
    .filter((name) => typeof name === 'string');
}
