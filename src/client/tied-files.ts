// The paths that a memory is tied to, from what a person or an agent typed.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'pathe';
import { realPath } from '../system/files.ts';
import { isWithin, withSlash } from './ingest/walk.ts';
import { expandHome, isHomeOrAbove } from './paths.ts';
import type { Workspace } from './workspace.ts';

const GLOB = /[*?{]/;
const LINE_NUMBER = /(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$/;

export interface TiedFiles {
  /** From the project's top, or absolute outside it. A folder ends in a slash. */
  files?: string[];
  notes: string[];
}

export function tieFiles(typed: string[] | undefined, { cwd, root }: Pick<Workspace, 'cwd' | 'root'>): TiedFiles {
  if (!typed) return { notes: [] };
  const here = realPath(resolve(cwd));
  const top = root ?? (isHomeOrAbove(here) ? undefined : here);
  const [files, notes]: [string[], string[]] = [[], []];
  for (const given of typed.map((each) => each.trim()).filter(Boolean)) {
    const path = locate(given, here, top);
    if (path === top) {
      notes.push(
        `${given} is the whole project, so the memory is not tied to it. To have it in every session, pin it.`,
      );
      continue;
    }
    const exists = existsSync(path);
    const name = top && isWithin(path, top) ? relative(top, path) : path;
    files.push((exists ? statSync(path).isDirectory() : /[\\/]$/.test(given)) ? withSlash(name) : name);
    if (!exists && !GLOB.test(path)) notes.push(`${name} does not exist. The memory is tied to it all the same.`);
  }
  return { files, notes };
}

/** Agents often write a path from the project's top, wherever they are, and copy one with its line number. */
function locate(given: string, here: string, top = here): string {
  const spellings = [given, given.replace(LINE_NUMBER, '')].map(expandHome);
  const readings = [here, top].flatMap((base) => spellings.map((path) => resolve(base, path)));
  const path = readings.find((each) => existsSync(fixedPartOf(each))) ?? readings[1]!;
  if (isWithin(path, top)) return path;
  // It may reach the project through a link. A link that is the file itself keeps its own name.
  const real = join(realPath(dirname(path)), basename(path));
  return isWithin(real, top) ? real : path;
}

function fixedPartOf(path: string): string {
  return GLOB.test(path) ? fixedPartOf(dirname(path)) : path;
}
