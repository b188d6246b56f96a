// The one place that reads and writes users' files: it turns edits into a change of bytes, and carries that out.
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  rmSync,
} from 'node:fs';
import { dirname, resolve } from 'pathe';
import writeFileAtomic from 'write-file-atomic';
import { MemhubError } from '../protocol/errors.ts';
import { inFile } from '../system/config-files/splice.ts';
import { decodeText, listFolder, readBytes } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { type Edit, LAUNCHER_PATH, SIGNATURE } from './edits.ts';
import { backUp, readLedger, updateLedger } from './receipts.ts';

const UTF8_BOM = Buffer.from('\uFEFF');
/** What memhub leaves in a file. A backup that holds it is not the user's own state, and must not be restored. */
const TRACES = new RegExp(`${LAUNCHER_PATH.source}|memhub:begin|${SIGNATURE}`);
/** The user may have written the same rule, so it is a trace only in a file that has a receipt. */
const ALLOW_RULE = /mcp__memhub__/;

/** Undefined bytes mean that there is no file. */
export interface FileChange {
  file: string;
  before: Buffer | undefined;
  after: Buffer | undefined;
  /** Nothing of memhub's is left in the file afterwards. */
  releases: boolean;
}

export function isChange({ before, after }: FileChange): boolean {
  return !sameBytes(before, after);
}

export function textOf(bytes: Buffer | undefined, file: string): string {
  return bytes ? decodeText(bytes, file) : '';
}

/** No host reads UTF-16, so such a file is rewritten as UTF-8. */
export function isUtf16(bytes: Buffer | undefined): bytes is Buffer {
  return bytes?.[0] === 0xff || bytes?.[0] === 0xfe;
}

export function planInstall(file: string, edits: Edit[]): FileChange {
  const before = readBytes(file);
  const text = inFile(file, () => edits.reduce((edited, edit) => edit.apply(edited), textOf(before, file)));
  // Leftover edits alone, with nothing to take out.
  if (text === textOf(before, file) && !TRACES.test(text)) return { file, before, after: before, releases: false };
  return {
    file,
    before,
    after: encode(text, edits.some((edit) => edit.forbidsBom) ? undefined : before),
    releases: false,
  };
}

/** Undoes `edits`. `staying` are memhub's other edits to the same file. */
export function planRemoval(file: string, edits: Edit[], staying: Edit[] = []): FileChange {
  const before = readBytes(file);
  const receipt = readLedger().files[file];
  const backup = receipt?.original ? readBytes(receipt.original) : undefined;
  const usersOwn = TRACES.test(textOf(backup, file)) ? undefined : backup;
  const without = (text: string, list: Edit[]): string =>
    inFile(file, () => list.reduce((rest, edit) => edit.remove(rest, textOf(usersOwn, file)), text));

  const text = without(textOf(before, file), edits);
  const releases = without(text, staying) === text;
  if (text === textOf(before, file)) return { file, before, after: before, releases };
  if (releases && usersOwn && before && sha256(before) === receipt?.written)
    return { file, before, after: usersOwn, releases };
  const isNothingLeft = !usersOwn && /^\s*(\{\s*\})?\s*$/.test(text);
  return { file, before, after: isNothingLeft ? undefined : encode(text, before), releases };
}

export function carryOut(change: FileChange): void {
  const { file, before, after } = change;
  if (isChange(change)) {
    const backup = before ? backUp(file, before) : null;
    // Hosts rewrite some of these files while they run.
    if (!sameBytes(readBytes(file), before))
      throw new MemhubError('file_error', `${file} changed while memhub was editing it.`, 'Run the command again.');
    // Renaming over a read-only file would succeed, against its owner's wish.
    if (before) accessSync(file, constants.W_OK);
    if (!change.releases) writeReceipt(change, backup);
    if (isUtf16(before) && !existsSync(`${file}.bak`)) writeFileAtomic.sync(`${file}.bak`, before, { mode: 0o600 });
    if (isUtf16(after) && sameBytes(readBytes(`${file}.bak`), after)) rmSync(`${file}.bak`);
    if (after) write(linkTarget(file), after);
    else rmSync(linkTarget(file));
  }
  if (change.releases && readLedger().files[file]) dropReceipt(file);
}

function writeReceipt({ file, before, after }: FileChange, backup: string | null): void {
  updateLedger(({ files }) => {
    const earlier = files[file];
    const written = after ? sha256(after) : null;
    const holds = (trace: RegExp): boolean => trace.test(textOf(before, file));
    if (!earlier || ![TRACES, ALLOW_RULE].some(holds)) files[file] = { original: backup, written };
    else
      files[file] = {
        original: earlier.original,
        written: before && sha256(before) === earlier.written ? written : null,
      };
  });
}

function dropReceipt(file: string): void {
  updateLedger((ledger) => {
    delete ledger.files[file];
    const deepestFirst = ledger.folders.toSorted((a, b) => b.length - a.length);
    for (const folder of deepestFirst) if (existsSync(folder) && listFolder(folder).length === 0) rmdirSync(folder);
    ledger.folders = deepestFirst.filter((folder) => existsSync(folder));
  });
}

function write(file: string, bytes: Buffer): void {
  const missing: string[] = [];
  for (let folder = dirname(file); !existsSync(folder); folder = dirname(folder)) missing.push(folder);
  mkdirSync(dirname(file), { recursive: true });
  if (missing.length > 0) updateLedger(({ folders }) => folders.push(...missing));
  // An existing file keeps its mode and owner. Hosts go on to store tokens in some of the new ones.
  writeFileAtomic.sync(file, bytes, existsSync(file) ? {} : { mode: 0o600 });
}

/** Follows links even to a file that does not exist yet, as dotfile managers leave them. */
function linkTarget(file: string): string {
  return lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()
    ? linkTarget(resolve(realpathSync(dirname(file)), readlinkSync(file)))
    : file;
}

function encode(text: string, like: Buffer | undefined): Buffer {
  return Buffer.from(like?.subarray(0, 3).equals(UTF8_BOM) ? `\uFEFF${text}` : text);
}

function sameBytes(a: Buffer | undefined, b: Buffer | undefined): boolean {
  return a && b ? a.equals(b) : a === b;
}
