// Codex runs only the hooks that the user has trusted, so those that an update adds wait while the others work.
import { snakeCase } from 'es-toolkit';
import { isTable, valueAt } from '../../../system/config-files/format.ts';
import { TOML } from '../../../system/config-files/toml.ts';
import { realPath } from '../../../system/files.ts';
import { isOurHandler } from '../../commands.ts';
import { asList, jsonConfig, tryReadConfig } from '../../edits/config-edits.ts';
import type { Machine } from '../../host.ts';
import { codexConfigFile, hooksFile } from './config.ts';

/** Codex has no tool for reading files: it reads them with commands. */
export const ADDITIONS = { PreToolUse: 'apply_patch', SubagentStart: undefined };

/** A hook as Codex lists it. Its key is `<file>:<event>:<group's position>:<handler's position>`. */
export interface KeyedHook {
  key?: string;
  matcher?: unknown;
}

export function isAddition({ key, matcher }: KeyedHook): boolean {
  return Object.entries(ADDITIONS).some(
    ([event, own]) => key?.includes(`:${snakeCase(event)}:`) && own === (matcher ?? undefined),
  );
}

/** Goes by which hooks have a record of trust. Whether a record still fits its hook, only Codex can tell. */
export function awaitsTrust(machine: Machine): boolean {
  const file = hooksFile(machine);
  const records = tryReadConfig(machine, { file: codexConfigFile(machine), format: TOML }, ['hooks', 'state']);
  const recorded = Object.keys(isTable(records) ? records : {}).flatMap((key) => {
    const [, path, position] = /^(.+)(:\w+:\d+:\d+)$/s.exec(key) ?? [];
    return path && realPath(path) === realPath(file) ? position : [];
  });
  const unrecorded = ourHooksIn(tryReadConfig(machine, jsonConfig(file), ['hooks'])).filter(
    ({ key }) => !recorded.includes(key),
  );
  return unrecorded.length > 0 && unrecorded.every(isAddition);
}

/** Their keys lack the file. */
function ourHooksIn(events: unknown): KeyedHook[] {
  return Object.entries(isTable(events) ? events : {}).flatMap(([event, groups]) =>
    asList(groups).flatMap((group, position) => {
      const index = asList(valueAt(group, ['hooks'])).findIndex(isOurHandler);
      return index < 0
        ? []
        : { key: `:${snakeCase(event)}:${position}:${index}`, matcher: valueAt(group, ['matcher']) };
    }),
  );
}
