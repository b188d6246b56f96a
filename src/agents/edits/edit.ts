// The kinds of change that a host can ask for. Each is a pair of pure functions over a file's text.
import { basename } from 'pathe';
import { MARKDOWN, type Markers, removeBlock, setBlock } from '../../system/config-files/marked-block.ts';

/** Stands in every file that is memhub's alone. */
export const SIGNATURE = 'Written by memhub';

/** As it appears in any host's file, from any MEMHUB_HOME. */
export const LAUNCHER_PATH = /bin[\\/]+memhub/;

export interface Edit {
  file: string;
  /** Idempotent. A missing file is the empty text. */
  apply(text: string): string;
  /** `original` is the file as it was before memhub first changed it, where that is known. */
  remove(text: string, original: string): string;
  /** Whether removing it moves entries of the user's to other positions. */
  movesOthers?(text: string): boolean;
  /** The host ignores the whole file if it starts with a byte order mark. */
  forbidsBom?: boolean;
  /** What the user grants by it, where the host would itself ask. Plans show it, and an update never grants it again. */
  consent?: string;
  /** What the user should know when it is applied to this text. */
  note?(text: string): string | false;
  /** The user may have written the same, so it is removed only from a file that memhub is known to have edited. */
  isAmbiguous?: boolean;
  /** What else of memhub's the file may hold, which the host does not list. Its receipt lasts as long as they do. */
  neighbours?: Edit[];
}

/** An edit that is not wanted now, but that an earlier install may have made. */
export function undoOnInstall(edit: Edit): Edit {
  return { ...edit, apply: (text) => edit.remove(text, '') };
}

/**
 * For a host that has several files for one purpose: the edit goes into `chosen`, and is removed from any of them.
 * An install leaves the others alone, since one may be a link to the chosen file.
 */
export function inOneOf(files: string[], chosen: string, editOf: (file: string) => Edit): Edit[] {
  const others = files.filter((file) => file !== chosen);
  return [editOf(chosen), ...others.map((file): Edit => ({ ...editOf(file), apply: (text) => text }))];
}

export function replacementNote(what: string): string {
  return `This replaces your own ${what}. It is backed up, and \`memhub uninstall\` brings it back.`;
}

export function ownFile(file: string, content: string): Edit {
  return {
    file,
    apply: () => content,
    remove: (text, original) => (text.includes(SIGNATURE) ? original : text),
    note: (text) => text !== '' && !text.includes(SIGNATURE) && replacementNote(basename(file)),
  };
}

/** JSON has no comments, so the signature is a field. */
export function ownJsonFile(file: string, fields: object): Edit {
  const description = `${SIGNATURE}, the long-term memory that your coding agents share.`;
  return ownFile(file, `${JSON.stringify({ description, ...fields }, null, 2)}\n`);
}

export function markedBlock(file: string, content: string, markers: Markers = MARKDOWN): Edit {
  return { file, apply: (text) => setBlock(text, markers, content), remove: (text) => removeBlock(text, markers) };
}
