import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'pathe';
import which from 'which';
import { LAUNCHER } from '../client/paths.ts';
import { listFolder, readText } from '../system/files.ts';
import type { Host, Machine } from './host.ts';

export const THIS_MACHINE: Machine = {
  home: resolve(homedir()),
  env: process.env,
  platform: process.platform,
  launcher: LAUNCHER,
  read: (file) => readText(file) ?? '',
  exists: existsSync,
  list: listFolder,
};

export function programOf({ programs, programPath = '' }: Host): string | undefined {
  return programs
    .flatMap((name) => which.sync(name, { nothrow: true }) ?? [])
    .find((program) => realpathSync(program).includes(programPath));
}

export function isDetected(host: Host): boolean {
  return existsSync(host.folder(THIS_MACHINE)) || programOf(host) !== undefined;
}
