// An `Edit` is a change that a host asks for: a pair of pure functions that add to and remove from a file's text.
import { basename } from 'pathe';
import { MARKDOWN, type Markers, removeBlock, setBlock } from '../../system/config-files/marked-block.ts';

/** Marks a file that memhub owns entirely. */
export const SIGNATURE = 'Written by memhub';

/** Matches the launcher's path in a host's file, whatever MEMHUB_HOME is and however it is escaped. */
export const LAUNCHER_PATH = /bin[\\/]+memhub/;

export interface Edit {
  file: string;
  /** Idempotent. A missing file is the empty text. */
  apply(text: string): string;
  /** `original` is the file as it was before memhub first changed it, where that is known. */
  remove(text: string, original: string): string;
  /** Whether removing it moves entries of the user's to other positions. */
  movesOthers?(text: string): boolean;
  /** A hook that a later version added. The host's other hooks work without it. */
  isAddition?: boolean;
  /** The host ignores the whole file if it starts with a byte order mark. */
  forbidsBom?: boolean;
  /**
   * A permission that this edit grants, and that the host would normally ask for. Plans show it, and updates skip the
   * edit.
   */
  consent?: string;
  /** It lets the host do something without asking. It is made once: what the user then takes back stays so. */
  grantsPermission?: boolean;
  /** A warning to show when the edit is applied to this text. */
  note?(text: string): string | false;
  /**
   * The user could have written the same text, so it is removed only from a file that memhub is known to have edited.
   */
  mayBeUserWritten?: boolean;
  /** Other edits of memhub's that the file may hold. The file's `EditRecord` is kept while any of them remains. */
  relatedEdits?: Edit[];
}

/** Turns an edit into its removal, for one that an earlier install may have made and that is no longer wanted. */
export function undoOnInstall(edit: Edit): Edit {
  return { ...edit, apply: (text) => edit.remove(text, '') };
}

/** The edit is not made, and an uninstall still undoes it. */
export function onlyUndone(edit: Edit): Edit {
  return { ...edit, apply: (text) => text };
}

/**
 * For a host that reads one of several files. An install edits only `chosen`, since another may be a link to it. An
 * uninstall removes the edit from all of them.
 */
export function inOneOf(files: string[], chosen: string, editOf: (file: string) => Edit): Edit[] {
  const others = files.filter((file) => file !== chosen);
  return [editOf(chosen), ...others.map((file) => onlyUndone(editOf(file)))];
}

export function replacementNote(what: string): string {
  return `This replaces your own ${what}. It is backed up, and \`memhub uninstall\` brings it back.`;
}

/** A whole file that memhub writes. If the user had one at that path, an uninstall restores it. */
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
