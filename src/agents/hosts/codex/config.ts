// Where Codex keeps its configuration, and what memhub reads from it.
import { parse as parseLeniently } from 'jsonc-parser';
import { join, resolve } from 'pathe';
import { oneLine } from '../../../protocol/text.ts';
import { isTable, valueAt } from '../../../system/config-files/format.ts';
import { inFile } from '../../../system/config-files/splice.ts';
import { TOML } from '../../../system/config-files/toml.ts';
import { toPrefixGlob } from '../../allow-lists.ts';
import { asList, tryReadConfig } from '../../edits/config-edits.ts';
import type { AllowedCommand, HookObstacle, Machine } from '../../host.ts';

export const codexFolder = ({ env, home }: Machine): string => resolve(env.CODEX_HOME || join(home, '.codex'));
export const codexConfigFile = (machine: Machine): string => join(codexFolder(machine), 'config.toml');
export const hooksFile = (machine: Machine): string => join(codexFolder(machine), 'hooks.json');

/** The variables from which the user's model providers take their keys and HTTP headers. */
export function readProviderVariables(machine: Machine): string[] {
  const valuesOf = (table: unknown): unknown[] => (isTable(table) ? Object.values(table) : []);
  return valuesOf(tryReadConfig(machine, { file: codexConfigFile(machine), format: TOML }, ['model_providers']))
    .flatMap((provider) => [valueAt(provider, ['env_key']), ...valuesOf(valueAt(provider, ['env_http_headers']))])
    .filter((name) => typeof name === 'string');
}

export function checkHooksFeature(machine: Machine): HookObstacle[] {
  const file = codexConfigFile(machine);
  const features = inFile(file, () => TOML.get(machine.read(file), ['features'])) as
    | Record<string, unknown>
    | undefined;
  const flag = features?.hooks === undefined ? 'codex_hooks' : 'hooks';
  if (features?.[flag] !== false) return [];
  return [
    {
      reason: 'codex_hooks_feature_disabled',
      message: `${file} turns hooks off.`,
      fix: `Remove "${flag} = false" from [features] there.`,
    },
  ];
}

/** The file is Starlark. A rule with no decision allows, and a list inside a pattern gives alternatives. */
export function parsePrefixRules(file: string, text: string): AllowedCommand[] {
  return text
    .replace(/^\s*#.*/gm, '')
    .split('prefix_rule')
    .flatMap((call) => {
      const pattern = /pattern\s*=\s*(\[(?:[^[\]]|\[[^[\]]*\])*\])/.exec(call)?.[1];
      if (!pattern || /decision\s*=\s*["'](?!allow)/.test(call)) return [];
      const [programs = [], subcommands = [''], ...more] = asList(parseLeniently(pattern.replaceAll("'", '"'))).map(
        (word) => [word].flat(),
      );
      const prefixes =
        more.length > 0 ? [] : programs.flatMap((program) => subcommands.map((word) => `${program} ${word}`.trim()));
      return prefixes.map((prefix) => ({ file, rule: `prefix_rule ${oneLine(pattern)}`, glob: toPrefixGlob(prefix) }));
    });
}
