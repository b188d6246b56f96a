// memhub's entry in a host's table of MCP servers.
import { MemhubError } from '../protocol/errors.ts';
import { getJson, removeJson, setJson } from '../system/config-files/jsonc.ts';
import { getToml, removeToml, setToml, type TomlValue } from '../system/config-files/toml.ts';
import { type Edit, jsonEdit, LAUNCHER_PATH } from './edits.ts';

type Fields = Record<string, TomlValue>;

interface Format {
  get(text: string, path: string[]): unknown;
  set(text: string, path: string[], value: TomlValue): string;
  remove(text: string, path: string[]): string;
}

export function jsonMcpEntry(file: string, path: string[], fields: Fields): Edit {
  const { apply, remove } = entryEdit({ get: getJson, set: setJson, remove: removeJson }, file, path, fields);
  return jsonEdit(file, path, apply, remove);
}

export function tomlMcpEntry(file: string, path: string[], fields: Fields): Edit {
  return entryEdit({ get: getToml, set: setToml, remove: removeToml }, file, path, fields);
}

/** Only `fields` are set, so keys that the user or the host adds survive a reinstall. */
function entryEdit(format: Format, file: string, path: string[], fields: Fields): Edit {
  // Each call parses the text, which keeps a faulty splice off the disk.
  const entryIn = (text: string): Fields | undefined => format.get(text, path) as Fields | undefined;
  function assign(text: string, values: Partial<Fields>): string {
    for (const key of Object.keys(fields)) {
      const value = values[key];
      text = value === undefined ? format.remove(text, [...path, key]) : format.set(text, [...path, key], value);
    }
    entryIn(text);
    return text;
  }

  return {
    file,
    apply(text) {
      if (!entryIn(text)?.url) return assign(text, fields);
      throw new MemhubError(
        'invalid_file',
        `${file} already has a remote MCP server called "memhub".`,
        'Rename or remove that entry, and try again.',
      );
    },
    remove(text, original) {
      if (!LAUNCHER_PATH.test(JSON.stringify(entryIn(text) ?? {}))) return text;
      // An entry that the user had written by hand gets its own command back.
      const usersOwn = entryIn(original);
      const rest = usersOwn ? assign(text, usersOwn) : format.remove(text, path);
      entryIn(rest);
      return rest;
    },
  };
}
