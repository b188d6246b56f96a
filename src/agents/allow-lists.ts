// A host's permission rules see only the words `memhub run`, so a rule that allows those allows every command.
import { join } from 'pathe';
import { matchesGlob } from '../protocol/rule-match.ts';
import { type Path, valueAt } from '../system/config-files/format.ts';
import { jsonConfig, listOf, peek } from './edits/config-edits.ts';
import type { AllowedCommand, Machine } from './host.ts';

/** Rules of the form `Tool(…)` in a JSON list. `toGlob` gets what is in the brackets. */
export function toolRules(
  machine: Machine,
  file: string,
  path: Path,
  tool: RegExp,
  toGlob: (inner: string) => string,
): AllowedCommand[] {
  return listOf(peek(machine, jsonConfig(file), path)).flatMap((rule) => {
    const [, name = '', inner] = /^(\w+)\((.*)\)$/.exec(String(rule).trim()) ?? [];
    return inner !== undefined && tool.test(name) ? { file, rule: String(rule), glob: toGlob(inner) } : [];
  });
}

/** For a rule that allows whatever starts with its words. */
export function asPrefix(words: string): string {
  return `${words.replace(/[ :]?\*$/, '')} *`;
}

export function filesIn(machine: Machine, folder: string, extension: string): string[] {
  return machine.list(folder).flatMap((name) => (name.endsWith(extension) ? join(folder, name) : []));
}

export function entriesAt(value: unknown, path: Path): [string, unknown][] {
  return Object.entries(valueAt(value, path) ?? {});
}

/** A rule that allows everything is the user's own affair: it does not look narrower than it is. */
export function allowsAnyRun({ glob }: AllowedCommand): boolean {
  const fromName = /(?:^|[\\/*])(memhub.*)/.exec(glob)?.[1]?.replace(/^memhub\.cmd/, 'memhub');
  return fromName !== undefined && matchesGlob(fromName, 'memhub run \u0001 \u0002');
}
