// Removes the installed program and its settings.
import { spawn } from 'node:child_process';
import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { parse } from 'node:path';
import { dirname, join } from 'pathe';
import { homePath, RUN_LOG_NAME } from '../client/paths.ts';
import { installationFile } from '../client/program.ts';
import { listFolder } from '../system/files.ts';
import { installedVersions, removeOwnAbandonedWrites, STAGED_NAMES } from './install.ts';
import { takeOffPath } from './path/command.ts';

/** MEMHUB_HOME may hold other files too, so memhub's own are matched by name. */
const ownFiles = (): [folder: string, names: RegExp][] => [
  [homePath('bin'), /^(memhub|(memhub|launcher-settings)\.cmd|hook-relay\.js)$/],
  [homePath('versions'), STAGED_NAMES],
  [homePath('runLogs'), RUN_LOG_NAME],
  [homePath('adapters'), /^\.staged-/],
  [homePath('backups'), /^[\da-f]{6}-[\da-f]{10}-/],
  [
    homePath('state'),
    /^(installation|unshown-changes|model-offer|origin-hub|chosen-parts|edited-files|user-path|pause|silent-sessions|runtime|allowed-folders|tasks|connectors|llm-gateway|gateway-keys|(rules|sessions|outage|hook-verified)-\w+)\.json$/,
  ],
  [
    homePath('run'),
    /^(lock|starting|recovering|installing|connectors|hook-timeout|hook\.sock(\.\w+)?|runtime(-failure)?\.json)$/,
  ],
  [homePath('home'), /^(config\.jsonc|(credentials|adapters)\.json|runtime\.(pid|log|log\.1))$/],
];

/** Removes the program and its settings. Returns the folders of data that were kept. */
export function removeSelf({ deleteData }: { deleteData: boolean }): string[] {
  takeOffPath();
  removeOwnAbandonedWrites();
  const matching = (folder: string, names: RegExp): string[] =>
    listFolder(folder).flatMap((name) => (names.test(name) ? join(folder, name) : []));
  const program = [
    ...ownFiles().flatMap(([folder, names]) => matching(folder, names)),
    ...installedVersions().map((version) => join(homePath('versions'), version)),
  ];
  // Writes in the outbox are memories too.
  const data = [...localStores(), ...matching(homePath('outbox'), /^([\da-f-]{36}\.json|rejected)$/)];
  const isLauncherRunning = process.platform === 'win32' && isRunByCmd();
  for (const path of deleteData ? [...program, ...data] : program) {
    if (path === homePath('launcher') && isLauncherRunning) removeLauncherAfterExit();
    else rmSync(path, { recursive: true, force: true });
  }

  const folders = ['adapters', 'bin', 'backups', 'state', 'run', 'versions', 'stores', 'outbox', 'home'] as const;
  for (const folder of [homePath('runLogs'), dirname(homePath('runLogs')), ...folders.map(homePath)]) {
    if (existsSync(folder) && listFolder(folder).length === 0) rmdirSync(folder);
  }
  return deleteData ? [] : [homePath('stores'), homePath('outbox')].filter((folder) => existsSync(folder));
}

export function localStores(): string[] {
  const folders = listFolder(homePath('stores')).map((name) => join(homePath('stores'), name));
  return folders.filter((folder) => existsSync(join(folder, 'store.toml')));
}

/** cmd.exe reopens a script after each command, and reports a failure if the script has been deleted by then. */
const CMD_FINISHES_WITHIN_MS = 1000;

/** launcher.cmd sets this variable. */
function isRunByCmd(): boolean {
  return process.env.memhub_program !== undefined;
}

/** Leaves the launcher alone if memhub has been installed again in the meantime. */
function removeLauncherAfterExit(): void {
  const script = `
    const fs = process.getBuiltinModule('node:fs');
    const [receipt, launcher, ...folders] = ${JSON.stringify([installationFile(), homePath('launcher'), homePath('bin'), homePath('home')])};
    process.stdin.resume().on('close', () => setTimeout(() => {
      if (fs.existsSync(receipt)) return;
      fs.rmSync(launcher);
      for (const folder of folders) if (fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
    }, ${CMD_FINISHES_WITHIN_MS}));`;
  const child = spawn(process.execPath, [...(process.versions.deno ? ['eval', '--no-config'] : ['-e']), script], {
    cwd: parse(process.execPath).root,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  child.on('error', () => {}).unref();
}
