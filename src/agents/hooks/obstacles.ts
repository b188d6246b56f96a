// Helpers for a host's `findObstacles`.
import type { HookObstacle, Machine } from '../host.ts';

/** One obstacle that gives `cause` as the reason, or none without a cause. */
export function hooksDisabled(file: string, cause: string | false | undefined): HookObstacle[] {
  if (!cause) return [];
  return [
    { reason: 'hook_inactive', message: `The hooks in ${file} do not run: ${cause}.`, fix: 'Correct that file.' },
  ];
}

/** For a host that silently ignores a whole file that is not strict JSON. `findFlaw` adds the host's own checks. */
export function checkStrictJson<Content>(
  machine: Machine,
  file: string,
  findFlaw: (content: Content) => string | false | undefined = () => false,
): HookObstacle[] {
  const text = machine.read(file);
  try {
    return hooksDisabled(file, text.trim() !== '' && findFlaw(JSON.parse(text)));
  } catch {
    return hooksDisabled(file, 'it is not plain JSON (comments and trailing commas are not allowed there)');
  }
}
