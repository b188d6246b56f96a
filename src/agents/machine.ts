import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'pathe';
import which from 'which';
import { homePath } from '../client/paths.ts';
import { listFolder, readText } from '../system/files.ts';
import type { Host, Machine } from './host.ts';

export const thisMachine = (): Machine => ({
  home: resolve(homedir()),
  env: process.env,
  platform: process.platform,
  launcher: homePath('launcher'),
  read: (file) => readText(file) ?? '',
  exists: existsSync,
  list: listFolder,
});

export function programOf({ programs, programPath = '' }: Host): string | undefined {
  return programs
    .flatMap((name) => which.sync(name, { nothrow: true }) ?? [])
    .find((program) => realpathSync(program).includes(programPath));
}

export function isDetected(host: Host): boolean {
  return existsSync(host.folder(thisMachine())) || programOf(host) !== undefined;
}
