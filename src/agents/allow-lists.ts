// Reads hosts' permission rules, so that `doctor` can warn of one that allows `memhub run *`. A host checks only the
// start of the command, so such a rule allows any command that is wrapped in `memhub run`.
import { join } from 'pathe';
import { matchesGlob } from '../protocol/glob.ts';
import { type Path, valueAt } from '../system/config-files/format.ts';
import { asList, jsonConfig, tryReadConfig } from './edits/config-edits.ts';
import type { AllowedCommand, Machine } from './host.ts';

/** Reads a JSON list of rules such as `Bash(git:*)`. `toGlob` converts the part in parentheses. */
export function readToolRules(
  machine: Machine,
  file: string,
  path: Path,
  tool: RegExp,
  toGlob: (inner: string) => string,
): AllowedCommand[] {
  return asList(tryReadConfig(machine, jsonConfig(file), path)).flatMap((rule) => {
    const [, name = '', inner] = /^(\w+)\((.*)\)$/.exec(String(rule).trim()) ?? [];
    return inner !== undefined && tool.test(name) ? { file, rule: String(rule), glob: toGlob(inner) } : [];
  });
}

/** The glob for a prefix rule: `git`, `git *` and `git:*` all give `git *`. */
export function toPrefixGlob(words: string): string {
  return `${words.replace(/[ :]?\*$/, '')} *`;
}

export function listFilesByExtension(machine: Machine, folder: string, extension: string): string[] {
  return machine.list(folder).flatMap((name) => (name.endsWith(extension) ? join(folder, name) : []));
}

export function entriesAt(value: unknown, path: Path): [string, unknown][] {
  return Object.entries(valueAt(value, path) ?? {});
}

/**
 * Whether the rule names memhub and allows `memhub run` with any arguments. A plain `*` is deliberate, so it is not
 * reported.
 */
export function allowsAnyRun({ glob }: AllowedCommand): boolean {
  const fromName = /(?:^|[\\/*])(memhub.*)/.exec(glob)?.[1]?.replace(/^memhub\.cmd/, 'memhub');
  return fromName !== undefined && matchesGlob(fromName, 'memhub run \u0001 \u0002');
}
