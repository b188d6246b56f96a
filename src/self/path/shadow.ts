// Another copy of memhub that PATH finds first.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter } from 'node:path';
import { dirname, join, normalize } from 'pathe';
import which from 'which';
import { displayPath, homePath } from '../../client/paths.ts';

export function commandsOnPath(): string[] {
  // npx and npm scripts put such a folder on PATH for one command only.
  const lasting = (process.env.PATH ?? '').split(delimiter).filter((folder) => !/node_modules[\\/]\.bin$/.test(folder));
  return (which.sync('memhub', { all: true, nothrow: true, path: lasting.join(delimiter) }) ?? []).map(normalize);
}

export function findShadow(isOurLink: (file: string) => boolean): string | undefined {
  // Windows also tries the current folder, and takes .js for a program: that finds the file that is being installed.
  const first = commandsOnPath().find((file) => !/\.js$/i.test(file));
  if (!first || isOurLink(first)) return undefined;
  return existsSync(homePath('launcher')) && realpathSync(first) === realpathSync(homePath('launcher'))
    ? undefined
    : first;
}

export function describeShadow(file: string): string {
  const removal = howToRemove(file);
  return `Typing \`memhub\` runs another copy, ${displayPath(file)}. To use the installed one, ${removal}, then run \`${displayPath(homePath('launcher'))} self install\`.`;
}

export function howToRemove(file: string): string {
  const npmPackage = /\/node_modules\/((?:@[^/]+\/)?[^/]+)\/dist\/memhub\.js$/.exec(normalize(realpathSync(file)))?.[1];
  if (npmPackage) return `run \`npm uninstall -g ${npmPackage}\``;
  // On Windows npm makes scripts, not links.
  return existsSync(join(dirname(file), 'node_modules')) ? 'remove it with `npm uninstall -g`' : 'delete that file';
}
