// The kinds of change that a host can ask for. Each is a pair of pure functions over a file's text.
import { isDeepStrictEqual } from 'node:util';
import { appendJson, getJson, type JsonObject, removeJson, setJson } from '../system/config-files/jsonc.ts';
import { MARKDOWN, type Markers, removeBlock, setBlock } from '../system/config-files/marked-block.ts';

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
}

/** An edit that is not wanted now, but that an earlier install may have made. */
export function leftover(edit: Edit): Edit {
  return { ...edit, apply: (text) => edit.remove(text, '') };
}

export function ownFile(file: string, content: string): Edit {
  return { file, apply: () => content, remove: (text, original) => (text.includes(SIGNATURE) ? original : text) };
}

export function markedBlock(file: string, content: string, markers: Markers = MARKDOWN): Edit {
  return { file, apply: (text) => setBlock(text, markers, content), remove: (text) => removeBlock(text, markers) };
}

/** Strings in a list of the user's. One that was there before memhub stays. */
export function jsonStrings(file: string, path: string[], strings: string[]): Edit {
  const missingFrom = (text: string): string[] => strings.filter((string) => !arrayAt(text, path).includes(string));
  return jsonEdit(
    file,
    path,
    (text) => missingFrom(text).reduce((edited, string) => appendJson(edited, path, string), text),
    (text, original) => removeItems(text, path, (item) => missingFrom(original).includes(item as string)),
  );
}

export interface HookGroup {
  matcher?: string;
  hooks: [JsonObject];
}

/** A group in the `hooks.<Event>` list. It is added last and updated in place, since Codex ties trust to positions. */
export function hookGroup(file: string, event: string, group: HookGroup, isOurs: (handler: unknown) => boolean): Edit {
  const path = ['hooks', event];
  const handlersOf = (item: unknown): unknown[] => [(item as Partial<HookGroup> | null)?.hooks ?? []].flat();
  const isOurGroup = (item: unknown): boolean => handlersOf(item).length > 0 && handlersOf(item).every(isOurs);

  function apply(text: string): string {
    const groups = arrayAt(text, path);
    const index = groups.findIndex((item) => handlersOf(item).some(isOurs));
    if (index < 0) return appendJson(text, path, group);
    if (isOurGroup(groups[index])) return setJson(text, [...path, index], group);
    // The user has put a handler of their own beside ours.
    return setJson(text, [...path, index, 'hooks', handlersOf(groups[index]).findIndex(isOurs)], group.hooks[0]);
  }

  function remove(text: string): string {
    const rest = removeItems(text, path, isOurGroup);
    return arrayAt(rest, path).reduce<string>(
      (edited, _, index) => removeItems(edited, [...path, index, 'hooks'], isOurs),
      rest,
    );
  }
  const movesOthers = (text: string): boolean => arrayAt(text, path).slice(0, -1).some(isOurGroup);
  return { ...jsonEdit(file, path, apply, remove), movesOthers };
}

/** Checks that the result parses, and on removal drops the containers on `path` that memhub made. */
export function jsonEdit(file: string, path: string[], apply: Edit['apply'], remove: Edit['remove']): Edit {
  const checked = (text: string): string => (getJson(text), text);
  return {
    file,
    apply: (text) => checked(apply(text)),
    remove(text, original) {
      let rest = remove(text, original);
      if (rest === text) return text;
      for (let depth = path.length; depth > 0; depth--) {
        const container = path.slice(0, depth);
        const isEmpty = [[], {}].some((empty) => isDeepStrictEqual(getJson(rest, container), empty));
        if (isEmpty && getJson(original, container) === undefined) rest = removeJson(rest, container);
      }
      return checked(rest);
    },
  };
}

function arrayAt(text: string, path: (string | number)[]): unknown[] {
  const value = getJson(text, path);
  return Array.isArray(value) ? value : [];
}

function removeItems(text: string, path: (string | number)[], matches: (item: unknown) => boolean): string {
  return arrayAt(text, path).reduceRight<string>(
    (edited, item, index) => (matches(item) ? removeJson(edited, [...path, index]) : edited),
    text,
  );
}
