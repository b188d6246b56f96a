import type { HookObstacle, Machine } from '../host.ts';

/** None if there is no `cause`. */
export function hooksOff(file: string, cause: string | false | undefined): HookObstacle[] {
  if (!cause) return [];
  return [
    { reason: 'hook_inactive', message: `The hooks in ${file} do not run: ${cause}.`, fix: 'Correct that file.' },
  ];
}

/** For a host that drops a whole JSON file over one flaw, and says nothing. `findFlaw` looks for its own kinds. */
export function ignoredFile<Content>(
  machine: Machine,
  file: string,
  findFlaw: (content: Content) => string | false | undefined = () => false,
): HookObstacle[] {
  const text = machine.read(file);
  try {
    return hooksOff(file, text.trim() !== '' && findFlaw(JSON.parse(text)));
  } catch {
    return hooksOff(file, 'it is not plain JSON (comments and trailing commas are not allowed there)');
  }
}
