// Claude Code keeps each project's memories in `projects/<slug>/memory`.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { normalize as toNativePath } from 'node:path';
import { basename, dirname, join, normalize } from 'pathe';
import { listFolder, readState } from '../../../system/files.ts';
import { parseJson } from '../../../system/json.ts';
import { type HostMemory, projectOf } from '../../memory-files/memory-file.ts';
import { topicFolder } from '../../memory-files/topic-folder.ts';

/** Claude Code cuts a longer slug here, and appends a hash. */
const SLUG_CHARS = 200;
const TRANSCRIPTS_READ = 50;
const TRANSCRIPT_HEAD_BYTES = 128 * 1024;

/** `globalConfigFile` returns the path of `.claude.json`, which lists the projects that Claude Code has opened. */
export function claudeMemory(globalConfigFile: () => string): HostMemory {
  const readKnownProjects = (): string[] =>
    Object.keys(readState<{ projects?: object }>(globalConfigFile())?.projects ?? {});
  return {
    patterns: ['projects/*/memory'],
    foldersIn(hostFolder) {
      let knownProjects: string[] | undefined;
      return listFolder(join(hostFolder, 'projects')).map((slug) => {
        const projectFolder = join(hostFolder, 'projects', slug);
        return topicFolder(join(projectFolder, 'memory'), () =>
          projectOf(foldersOfProject(projectFolder, (knownProjects ??= readKnownProjects()))),
        );
      });
    },
  };
}

/**
 * A slug is the project's path with a dash for all but ASCII letters and digits: `/home/me/my.app` is `-home-me-my-app`.
 * That cannot be reversed, so this tests candidate paths from `.claude.json`, from transcripts, and last from the disk.
 */
function foldersOfProject(projectFolder: string, knownProjects: string[]): string[] {
  const slug = basename(projectFolder);
  // The slug is that of the repository's root. A session that started in a subfolder has a longer slug.
  const related = listFolder(dirname(projectFolder)).filter((name) => name.startsWith(slug.slice(0, SLUG_CHARS)));
  const recorded = [...knownProjects, ...related.flatMap((name) => workingFoldersIn(join(projectFolder, '..', name)))]
    .flatMap((folder) => withAncestors(normalize(folder)))
    .filter((folder) => matchesSlug(folder, slug));
  if (recorded.length > 0) return [...new Set(recorded)];
  const drive = process.platform === 'win32' && /^[a-z](?=--)/i.exec(slug)?.[0];
  return slug.length > SLUG_CHARS ? [] : findOnDisk(drive ? `${drive}:/` : '/', slug);
}

function slugOf(path: string): string {
  return path.normalize('NFC').replace(/[^a-zA-Z0-9]/g, '-');
}

function matchesSlug(folder: string, slug: string): boolean {
  const full = slugOf(folder);
  if (full.length > SLUG_CHARS) return slug === `${full.slice(0, SLUG_CHARS)}-${hashOf(folder)}`;
  return process.platform === 'win32' ? full.toLowerCase() === slug.toLowerCase() : full === slug;
}

/** Java's `String.hashCode`, which matches the suffixes that the real Claude Code writes. */
function hashOf(folder: string): string {
  const units = toNativePath(folder.normalize('NFC')).split('');
  return Math.abs(units.reduce((hash, unit) => (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0, 0)).toString(36);
}

function withAncestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...withAncestors(parent)];
}

function workingFoldersIn(projectFolder: string): string[] {
  return listFolder(projectFolder)
    .filter((name) => name.endsWith('.jsonl'))
    .slice(0, TRANSCRIPTS_READ)
    .flatMap((name) => {
      const quoted = /"cwd": ?("(?:[^"\\]|\\.)+")/.exec(readHead(join(projectFolder, name)))?.[1];
      return (quoted && (parseJson(quoted) as string | undefined)) || [];
    });
}

/** Empty if it cannot be read: Claude Code deletes old transcripts as it goes. */
function readHead(file: string): string {
  let descriptor: number | undefined;
  try {
    const head = Buffer.allocUnsafe(TRANSCRIPT_HEAD_BYTES);
    descriptor = openSync(file, 'r');
    return head.toString('utf8', 0, readSync(descriptor, head));
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Searches the disk for the slug's folder, entering only the folders whose own slug is a prefix of it. */
function findOnDisk(folder: string, slug: string): string[] {
  try {
    if (matchesSlug(folder, slug)) return statSync(folder).isDirectory() ? [folder] : [];
    return listFolder(folder)
      .map((name) => join(folder, name))
      .filter((path) => `${slug}-`.startsWith(`${slugOf(path)}-`))
      .flatMap((path) => findOnDisk(path, slug));
  } catch {
    // An unreadable folder belongs to another user.
    return [];
  }
}
