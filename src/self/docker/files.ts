// The files that the hub in Docker is built from. A file that the user has edited is never replaced or deleted.
import { existsSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'pathe';
import DOCKERIGNORE from '../../../installer/docker/.dockerignore?raw';
import COMPOSE from '../../../installer/docker/compose.yaml?raw';
import DOCKERFILE from '../../../installer/docker/Dockerfile?raw';
import { displayPath, homePath } from '../../client/paths.ts';
import { activeProgram } from '../../client/program.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { listFolder, readBytes, readState, updatePrivate, writePrivate, writeState } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { dockerEnvFile } from './env-file.ts';

const TEMPLATES = { Dockerfile: DOCKERFILE, 'compose.yaml': COMPOSE, '.dockerignore': DOCKERIGNORE };
const programFile = (): string => join(homePath('docker'), 'memhub.js');
/** Kept in the Docker folder, which survives a purge that keeps the data. */
const recordFile = (): string => join(homePath('docker'), 'written.json');

interface Written {
  version: string;
  /** The hash of each template as memhub last wrote it. */
  hashes: Record<string, string>;
}

export function hasDockerHub(): boolean {
  return existsSync(recordFile());
}

export function dockerHubVersion(): string | undefined {
  return readState<Written>(recordFile())?.version;
}

export function requireProgramForLinux(): void {
  if (BUILD_TARGET === 'portable' || BUILD_TARGET.startsWith('linux')) return;
  const message = `This memhub is built for ${BUILD_TARGET}, and would not run in a Linux container.`;
  throw new MemhubError('unsupported_system', message, 'Install the portable file, as the installers do.');
}

/** Returns what the user has to merge by hand. */
export function writeDockerFiles(): string[] {
  requireProgramForLinux();
  const offered = readState<Written>(recordFile())?.hashes ?? {};
  const steps: string[] = [];
  for (const [name, template] of Object.entries(TEMPLATES)) {
    const file = join(homePath('docker'), name);
    const current = hashOf(file);
    if (!current || current === offered[name] || current === sha256(template)) updatePrivate(file, template);
    else if (offered[name] !== sha256(template)) {
      writePrivate(`${file}.new`, template);
      steps.push(`You have edited ${displayPath(file)}, so it stays. Merge ${name}.new into it.`);
    }
  }
  const { version, file } = activeProgram();
  const program = readFileSync(file);
  if (!readBytes(programFile())?.equals(program)) writePrivate(programFile(), program);
  const hashes = Object.fromEntries(Object.entries(TEMPLATES).map(([name, template]) => [name, sha256(template)]));
  writeState(recordFile(), { version, hashes } satisfies Written);
  return steps;
}

/** Returns the names of the user's own files, which stay. */
export function removeDockerFiles(): string[] {
  const offered = readState<Written>(recordFile())?.hashes ?? {};
  for (const name of Object.keys(TEMPLATES)) {
    for (const file of [join(homePath('docker'), name), join(homePath('docker'), `${name}.new`)])
      if (hashOf(file) === offered[name]) rmSync(file, { force: true });
  }
  for (const file of [programFile(), dockerEnvFile(), recordFile()]) rmSync(file, { force: true });
  const left = listFolder(homePath('docker'));
  if (left.length === 0) rmdirSync(homePath('docker'));
  return left;
}

function hashOf(file: string): string | undefined {
  const bytes = readBytes(file);
  return bytes && sha256(bytes);
}
