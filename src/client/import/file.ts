// The text of a file to import, or a message that says what the file is.
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { MemhubError } from '../../protocol/errors.ts';
import { decodeText } from '../../system/encodings.ts';
import { readAll } from '../../system/streams.ts';
import { TOOLS } from './tools/index.ts';

const MAX_BYTES = 500 * 1024 * 1024;
/** SQLite keeps the tables' definitions in a file's first pages. */
const START_BYTES = 1024 * 1024;

export async function readImportFile(file: string): Promise<string> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory())
    throw new MemhubError(
      'not_found',
      `${file} is ${stats ? 'a folder' : 'missing'}.`,
      "Give the path of a JSON Lines file, or of another tool's export.",
    );
  if (stats.size <= MAX_BYTES) return textOf(readFileSync(file), file);
  refuseDatabase(await readAll(createReadStream(file, { end: START_BYTES - 1 }), START_BYTES, file), file);
  throw new MemhubError('too_large', `${file} is over the limit of 500 MB.`, 'Split it between lines.');
}

export async function readImportStdin(): Promise<string> {
  return textOf(await readAll(process.stdin, MAX_BYTES, 'Standard input'), 'Standard input');
}

function textOf(bytes: Buffer, source: string): string {
  refuseDatabase(bytes, source);
  if (startsWith(bytes, 'PK\u0003\u0004')) {
    const hint = "Unpack it and import the file inside. In OpenMemory's backup, that is memories.json.";
    throw new MemhubError('invalid_file', `${source} is a ZIP archive.`, hint);
  }
  return decodeText(startsWith(bytes, '\u001F\u008B') ? gunzip(bytes, source) : bytes, source);
}

function gunzip(bytes: Buffer, source: string): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_BYTES });
  } catch {
    throw new MemhubError('invalid_file', `${source} is damaged, or over 500 MB unpacked.`, 'Unpack it with gunzip.');
  }
}

function refuseDatabase(bytes: Buffer, source: string): void {
  if (!startsWith(bytes, 'SQLite format 3\0')) return;
  const definitions = bytes.toString('latin1', 0, START_BYTES).match(/CREATE (?:VIRTUAL )?TABLE [^\0]{0,200}/gi) ?? [];
  // While the tool runs, its tables may be only in the -wal file. The name then tells.
  const tool = [definitions.join('\n'), source]
    .map((clue) => TOOLS.find(({ database }) => database?.mark.test(clue)))
    .find(Boolean);
  throw new MemhubError(
    'invalid_file',
    `${source} is ${tool ? `${tool.name}'s` : 'a'} SQLite database, not an export.`,
    tool
      ? `${tool.database!.howToExport}, and import that file.`
      : "Import what its program exports as JSON. For a store of memhub's: memhub export --store FOLDER | memhub import -",
  );
}

function startsWith(bytes: Buffer, mark: string): boolean {
  return bytes.toString('latin1', 0, mark.length) === mark;
}
