// The one place that writes users' files. It first plans a change of bytes from a list of edits, and then applies it.
import { accessSync, constants, existsSync, lstatSync, rmSync } from 'node:fs';
import { dirname } from 'pathe';
import writeFileAtomic from 'write-file-atomic';
import { MemhubError } from '../../protocol/errors.ts';
import { inFile } from '../../system/config-files/splice.ts';
import { decodeText, listFolder, makeFolder, readBytes, realPath } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { backUp, keyOf, readLedger, type Receipt, receiptOf, updateLedger } from './edit-records.ts';
import { type Edit, LAUNCHER_PATH, SIGNATURE } from './edit.ts';

const UTF8_BOM = Buffer.from('\uFEFF');
/** What memhub leaves in a file. A backup that holds it is not the user's own state, and must not be restored. */
const TRACES = new RegExp(`${LAUNCHER_PATH.source}|memhub:begin|${SIGNATURE}`);

/** Undefined bytes mean that there is no file. */
export interface FileChange {
  file: string;
  before: Buffer | undefined;
  after: Buffer | undefined;
  /** Nothing of memhub's is left in the file afterwards. */
  releases: boolean;
  /** The file still holds something from memhub's earlier edits, so their receipt goes on. */
  continues: boolean;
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

/** `staying` are memhub's other edits to the same file. */
export function planInstall(file: string, edits: Edit[], staying: Edit[] = []): FileChange {
  const before = readBytes(file);
  const textBefore = textOf(before, file);
  const text = inFile(file, () => edits.reduce((edited, edit) => edit.apply(edited), textBefore));
  const hasTraces = TRACES.test(textBefore);
  // Leftover edits alone, with nothing to take out.
  if (text === textBefore && !hasTraces) return { file, before, after: before, releases: false, continues: false };
  const after = encode(text, edits.some((edit) => edit.forbidsBom) ? undefined : before);
  // A name in a list is no trace by itself: the user may have written the same.
  const continues = hasTraces || isChange(planRemoval(file, [...edits, ...staying]));
  return { file, before, after, releases: false, continues };
}

/** Undoes `edits`. */
export function planRemoval(file: string, edits: Edit[], staying: Edit[] = []): FileChange {
  const before = readBytes(file);
  const untouched = { file, before, after: before, continues: true };
  // So that a broken file of a host that was never connected fails no uninstall. The NULs are those of UTF-16.
  if (!before?.toString('latin1').replaceAll('\0', '').includes('memhub')) return { ...untouched, releases: true };

  const receipt = receiptOf(file);
  const usersOwn = originalOf(file, receipt);
  const wasEdited = receipt !== undefined || TRACES.test(textOf(before, file));
  const without = (text: string, list: Edit[]): string =>
    inFile(file, () =>
      list
        .filter((edit) => wasEdited || !edit.isAmbiguous)
        .reduce((rest, edit) => edit.remove(rest, textOf(usersOwn, file)), text),
    );

  const text = without(textOf(before, file), edits);
  const change = { ...untouched, releases: without(text, staying) === text };
  if (text === textOf(before, file)) return change;
  if (change.releases && usersOwn && sha256(before) === receipt?.written) return { ...change, after: usersOwn };
  const isNothingLeft = !usersOwn && /^\s*(\{\s*\}|\[\])?\s*$/.test(text);
  return { ...change, after: isNothingLeft ? undefined : encode(text, before) };
}

/** For a file whose edits are not known. Undefined if it has changed since memhub wrote it. */
export function planRestoration(file: string, receipt: Receipt): FileChange | undefined {
  const [before, after] = [readBytes(file), originalOf(file, receipt)];
  if (!before || sha256(before) !== receipt.written || (receipt.original && !after)) return undefined;
  return { file, before, after, releases: true, continues: true };
}

function originalOf(file: string, receipt: Receipt | undefined): Buffer | undefined {
  const backup = receipt?.original ? readBytes(receipt.original) : undefined;
  return TRACES.test(textOf(backup, file)) ? undefined : backup;
}

export function applyChange(change: FileChange, { inProject = false } = {}): void {
  const { file, before, after } = change;
  if (isChange(change)) {
    const backup = before ? backUp(file, before) : null;
    // Hosts rewrite some of these files while they run.
    if (!sameBytes(readBytes(file), before))
      throw new MemhubError('file_error', `${file} changed while memhub was editing it.`, 'Run the command again.');
    // Renaming over a read-only file would succeed, against its owner's wish.
    if (before) accessSync(file, constants.W_OK);
    if (!change.releases) writeReceipt(change, backup, inProject);
    if (isUtf16(before) && !existsSync(`${file}.bak`)) writeFileAtomic.sync(`${file}.bak`, before, { mode: 0o600 });
    if (isUtf16(after) && sameBytes(readBytes(`${file}.bak`), after)) rmSync(`${file}.bak`);
    // Hosts go on to store tokens in some of the user's files.
    if (after) write(realPath(file), after, inProject ? 0o644 : 0o600);
    else rmSync(realPath(file));
  }
  if (change.releases && receiptOf(file)) dropReceipt(file);
}

function writeReceipt({ file, before, after, continues }: FileChange, backup: string | null, inProject: boolean): void {
  const earlier = continues ? receiptOf(file) : undefined;
  const isUntouchedSince = !earlier || (before && sha256(before) === earlier.written);
  const written = after && isUntouchedSince ? sha256(after) : null;
  updateLedger(
    ({ files }) => (files[keyOf(file)] = { original: earlier ? earlier.original : backup, written, inProject }),
  );
}

function dropReceipt(file: string): void {
  updateLedger((ledger) => {
    delete ledger.files[keyOf(file)];
    const deepestFirst = ledger.folders.toSorted((a, b) => b.length - a.length);
    for (const folder of deepestFirst) if (isEmptyFolder(folder)) rmSync(folder, { recursive: true });
    ledger.folders = deepestFirst.filter((folder) => existsSync(folder));
  });
}

/** Not a link that the user has since put in its place. Python leaves its cache beside a plugin. */
function isEmptyFolder(path: string): boolean {
  return existsSync(path) && lstatSync(path).isDirectory() && listFolder(path).every((name) => name === '__pycache__');
}

function write(file: string, bytes: Buffer, mode: number): void {
  const missing: string[] = [];
  for (let folder = dirname(file); !existsSync(folder); folder = dirname(folder)) missing.push(folder);
  makeFolder(dirname(file));
  if (missing.length > 0) updateLedger(({ folders }) => folders.push(...missing));
  // An existing file keeps its mode and owner.
  writeFileAtomic.sync(file, bytes, existsSync(file) ? {} : { mode });
}

function encode(text: string, like: Buffer | undefined): Buffer {
  return Buffer.from(like?.subarray(0, 3).equals(UTF8_BOM) ? `\uFEFF${text}` : text);
}

function sameBytes(a: Buffer | undefined, b: Buffer | undefined): boolean {
  return a && b ? a.equals(b) : a === b;
}

/** To follow an uninstall from every host. Returns the files that have changed since, and so cannot be restored. */
export function restoreRemainingFiles(): string[] {
  return Object.entries(readLedger().files).flatMap(([file, receipt]) => {
    if (receipt.inProject || !existsSync(file)) return [];
    const change = planRestoration(file, receipt);
    if (change) applyChange(change);
    return change ? [] : [file];
  });
}
