import { constants, setPriority } from 'node:os';
import { attempt } from 'es-toolkit';

/** Call it as the child starts: on Linux it reaches only the threads that are made afterwards, and the first. */
export function lowerPriority({ pid }: { pid?: number }): void {
  if (pid) attempt(() => setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL));
}
