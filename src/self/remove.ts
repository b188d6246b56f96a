import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { PATHS } from '../client/paths.ts';
import { listFolder } from '../system/files.ts';
import { takeOffPath } from './user-path.ts';

/** Removes the program and its settings, by name: MEMHUB_HOME may hold other things. Returns the data that was kept. */
export function removeSelf({ deleteData }: { deleteData: boolean }): string[] {
  takeOffPath();
  const { home, stores, outbox, ...program } = PATHS;
  // Writes in the outbox are memories too.
  const kept = deleteData ? [] : [stores, outbox].filter((folder) => listFolder(folder).length > 0);
  for (const path of [...Object.values(program), `${PATHS.runtimeLog}.1`, stores, outbox]) {
    if (!kept.includes(path)) rmSync(path, { recursive: true, force: true });
  }
  if (existsSync(home) && listFolder(home).length === 0) rmdirSync(home);
  return kept;
}
