// The files that a tool call reads or edits.
import { LIMITS } from '../../protocol/limits.ts';
import { isTable } from '../../system/config-files/format.ts';

const PATH_FIELDS = ['files', 'file_path', 'filePath', 'notebook_path', 'path'];
const PATCH_FIELDS = ['command', 'patch', 'patchText', 'input'];
/** In Codex's patch format, which other hosts have taken up. A line of a file's own text starts with " ", "+" or "-". */
const PATCH_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;
const MAX_PATH_CHARS = 4096;

/** `input` is the tool's arguments, under any host's names for them, or a bare patch. */
export function touchedFiles(input: unknown): string[] {
  const fields = isTable(input) ? input : { patch: input };
  const textsIn = (names: string[]): string[] =>
    names.flatMap((name) => fields[name]).filter((value) => typeof value === 'string');
  const patched = textsIn(PATCH_FIELDS).flatMap((patch) =>
    Array.from(patch.matchAll(PATCH_HEADER), ([, path]) => path!.trim()),
  );
  const paths = [...textsIn(PATH_FIELDS), ...patched].filter((path) => path && path.length <= MAX_PATH_CHARS);
  return [...new Set(paths)].slice(0, LIMITS.eventFiles);
}
