import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'pathe';
import { PATHS } from '../client/paths.ts';
import { listFolder } from '../system/files.ts';
import { installedVersions } from './install.ts';
import { takeOffPath } from './user-path.ts';

/** MEMHUB_HOME may be a folder that holds other things, so memhub's own are known by name. */
const OWN_FILES: [folder: string, names: RegExp][] = [
  [PATHS.bin, /^(memhub|memhub\.cmd|hook-relay\.js)$/],
  [PATHS.backups, /^[\da-f]{6}-[\da-f]{10}-/],
  [PATHS.state, /^(installation|edited-files|user-path|pause|runtime|(rules|outage|hook-verified)-\w+)\.json$/],
  [PATHS.run, /^(lock|starting|hook-timeout|hook\.sock(\.\w+)?|runtime(-failure)?\.json)$/],
  [PATHS.home, /^(config\.jsonc|credentials\.json|runtime\.(pid|log|log\.1))$/],
];

/** Removes the program and its settings. Returns the folders of data that were kept. */
export function removeSelf({ deleteData }: { deleteData: boolean }): string[] {
  takeOffPath();
  const matching = (folder: string, names: RegExp): string[] =>
    listFolder(folder).flatMap((name) => (names.test(name) ? join(folder, name) : []));
  const program = [
    ...OWN_FILES.flatMap(([folder, names]) => matching(folder, names)),
    ...installedVersions().map((version) => join(PATHS.versions, version)),
  ];
  // Writes in the outbox are memories too.
  const data = [...localStores(), ...matching(PATHS.outbox, /^([\da-f-]{36}\.json|rejected)$/)];
  for (const path of deleteData ? [...program, ...data] : program) rmSync(path, { recursive: true, force: true });

  const { bin, backups, state, run, versions, stores, outbox, home } = PATHS;
  for (const folder of [bin, backups, state, run, versions, stores, outbox, home]) {
    if (existsSync(folder) && listFolder(folder).length === 0) rmdirSync(folder);
  }
  return deleteData ? [] : [stores, outbox].filter((folder) => existsSync(folder));
}

export function localStores(): string[] {
  const folders = listFolder(PATHS.stores).map((name) => join(PATHS.stores, name));
  return folders.filter((folder) => existsSync(join(folder, 'store.toml')));
}
