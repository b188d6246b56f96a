// Writes a memory's file, and nothing outside the working tree's own folder.
import { mkdirSync, writeFileSync } from 'node:fs';
import { attempt } from 'es-toolkit';
import { dirname } from 'pathe';
import { errnoOf, MemhubError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { slugOf, titleFrom } from '../../protocol/titles.ts';
import { GIT_SCHEME } from '../../protocol/uris.ts';
import { replaceFile } from '../../system/atomic-files.ts';
import { listFolder } from '../../system/files.ts';
import type { MemoryFile } from './files.ts';
import { causeOf, listMemoryFolder, MEMORY_FOLDER, statsOf, TOO_LARGE } from './folder.ts';
import { type Fields, formatMemoryFile, type Parsed, parseMemoryFile, uriOfPath } from './format.ts';

/** Windows keeps these names for devices, whatever the extension. A README is no memory. */
const RESERVED = /^(?:con|prn|aux|nul|com\d|lpt\d|readme)$/;

/** Its name comes from its title, and then stays. */
export function createMemoryFile(root: string, fields: Fields): MemoryFile {
  const entries = listMemoryFolder(root)?.entries ?? [];
  if (entries.length >= LIMITS.gitFiles)
    throw new MemhubError(
      'too_large',
      `${MEMORY_FOLDER} is at its limit of ${LIMITS.gitFiles} memories.`,
      'Forget some.',
    );
  const named = fields.uri?.startsWith(GIT_SCHEME) && fields.uri.slice(GIT_SCHEME.length);
  const slug = slugOf(named || (fields.title ?? titleFrom(fields.text)));
  const stem = RESERVED.test(slug) ? `${slug}-note` : slug;
  // A teammate's disk may take two spellings for one name.
  const taken = new Set(listFolder(`${root}/${MEMORY_FOLDER}`).map((name) => name.normalize().toLowerCase()));
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`;
    if (taken.has(`${name}.md`) || taken.has(`${name}.markdown`)) continue;
    const path = `${MEMORY_FOLDER}/${name}.md`;
    const parsed = checked(
      path,
      formatMemoryFile(fields.uri === uriOfPath(path) ? { ...fields, uri: undefined } : fields),
    );
    if (writeNew(root, path, parsed.source)) return { ...parsed, root, path, changedAt: new Date() };
  }
}

/** The same file, if nothing would change. */
export function updateMemoryFile(file: MemoryFile, fields: Fields): MemoryFile {
  const parsed = checked(file.path, formatMemoryFile(fields, file));
  if (JSON.stringify(parsed.fields) === JSON.stringify(file.fields)) return file;
  replaceFile(`${file.root}/${file.path}`, parsed.source);
  return { ...file, ...parsed, changedAt: new Date() };
}

/** False if the name is taken, as by a save in the same moment. */
export function writeNew(root: string, path: string, content: string | Buffer): boolean {
  makeOwnFolder(root, dirname(path));
  const [error] = attempt(() => writeFileSync(`${root}/${path}`, content, { flag: 'wx' }));
  if (error && errnoOf(error) !== 'EEXIST') throw error;
  return !error;
}

function makeOwnFolder(root: string, folder: string): void {
  if (folder.includes('/')) makeOwnFolder(root, dirname(folder));
  const [error] = attempt(() => mkdirSync(`${root}/${folder}`));
  if (!error || statsOf(`${root}/${folder}`)?.isDirectory()) return;
  if (errnoOf(error) !== 'EEXIST') throw error;
  const message = `${folder} is a link or a file, so memhub writes nothing there.`;
  throw new MemhubError('file_error', message, 'Make it a plain folder.');
}

/** What is written must be read back. */
function checked(path: string, source: string): Parsed {
  try {
    if (Buffer.byteLength(source) > LIMITS.gitFileBytes) throw new Error(TOO_LARGE);
    return parseMemoryFile(path, Buffer.from(source));
  } catch (error) {
    throw new MemhubError('invalid_input', `This cannot be a memory file: ${causeOf(error)}. Nothing was saved.`);
  }
}
