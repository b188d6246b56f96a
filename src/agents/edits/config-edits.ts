// Edits of a host's configuration, in any format. Only memhub's own keys are set, so those that the user or the host
// adds to its entries survive a reinstall.
import { isDeepStrictEqual } from 'node:util';
import {
  type Format,
  isTable,
  type Path,
  type Table,
  type TableFormat,
  valueAt,
} from '../../system/config-files/format.ts';
import { JSONC } from '../../system/config-files/jsonc.ts';
import type { Machine } from '../host.ts';
import type { Edit } from './edit.ts';

export interface Config<Kind extends TableFormat = Format> {
  file: string;
  format: Kind;
}

type IsOurs = (item: unknown) => boolean;

export function jsonConfig(file: string): Config {
  return { file, format: JSONC };
}

/** For a host's choice of edits. A file that does not parse is reported by its edits, so here it counts as empty. */
export function peek(machine: Machine, { file, format }: Config<TableFormat>, path: Path): unknown {
  try {
    return format.get(machine.read(file), path);
  } catch {
    return undefined;
  }
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The items of all the lists in a table, such as the hooks of every event. */
export function itemsUnder(table: unknown): unknown[] {
  return isTable(table) ? Object.values(table).flatMap(listOf) : [];
}

/** Strings in a list of the user's. One that was there before memhub stays. */
export function listedStrings(config: Config, path: Path, strings: string[]): Edit {
  const { format } = config;
  const missingFrom = (text: string): string[] =>
    strings.filter((one) => !listOf(format.get(text, path)).includes(one));
  return configEdit(config, path, {
    isAmbiguous: true,
    apply: (text) => missingFrom(text).reduce((edited, string) => format.append(edited, path, string), text),
    remove: (text, original) =>
      removeItems(format, text, path, (item) => missingFrom(original).includes(item as string)),
  });
}

/** An item of memhub's in a list. */
export function listedItem(config: Config, path: Path, item: unknown, isOurs: IsOurs): Edit {
  const { format } = config;
  return configEdit(config, path, {
    apply(text) {
      const index = listOf(format.get(text, path)).findIndex(isOurs);
      return index < 0 ? format.append(text, path, item) : assign(format, text, [...path, index], item);
    },
    remove: (text) => removeItems(format, text, path, isOurs),
  });
}

interface Grouped {
  /** The group's other fields. */
  group?: Table;
  /** Of the group's list. */
  key: string;
  item: Table;
  isOurs: IsOurs;
}

/** An item in a group of its own, in a list of groups. It is added last and updated in place: Codex trusts by position. */
export function groupedItem(config: Config, path: Path, { group = {}, key, item, isOurs }: Grouped): Edit {
  const { format } = config;
  const groupsIn = (text: string): unknown[] => listOf(format.get(text, path));
  const itemsOf = (one: unknown): unknown[] => listOf(valueAt(one, [key]));
  const isOurGroup = (one: unknown): boolean => itemsOf(one).length > 0 && itemsOf(one).every(isOurs);

  function apply(text: string): string {
    const groups = groupsIn(text);
    const index = groups.findIndex((one) => itemsOf(one).some(isOurs));
    if (index < 0) return format.append(text, path, { ...group, [key]: [item] });
    const edited = assign(format, text, [...path, index, key, itemsOf(groups[index]).findIndex(isOurs)], item);
    // The user may have put an item of their own beside ours.
    return isOurGroup(groups[index]) ? assign(format, edited, [...path, index], group) : edited;
  }

  function remove(text: string): string {
    const rest = removeItems(format, text, path, isOurGroup);
    return groupsIn(rest).reduce<string>(
      (edited, _, index) => removeItems(format, edited, [...path, index, key], isOurs),
      rest,
    );
  }
  return {
    ...configEdit(config, path, { apply, remove }),
    movesOthers: (text) => groupsIn(text).slice(0, -1).some(isOurGroup),
  };
}

/** A table under memhub's name. One that the user had written by hand gets its own values back. */
export function namedEntry(config: Config<TableFormat>, path: Path, fields: Table, isOurs?: IsOurs): Edit {
  const { format } = config;
  return configEdit(config, path, {
    isAmbiguous: !isOurs,
    apply: (text) => assign(format, text, path, fields),
    remove(text, original) {
      if (!(isOurs ?? isTable)(format.get(text, path))) return text;
      if (!format.get(original, path)) return format.remove(text, path);
      return Object.keys(fields).reduce((edited, key) => restore(format, edited, [...path, key], original), text);
    },
  });
}

/** A value that hooks need, the user's as much as memhub's. It goes back only when `isNeeded` no longer holds. */
export function sharedSetting(config: Config, path: Path, value: unknown, isNeeded: (text: string) => boolean): Edit {
  const { format } = config;
  return configEdit(config, path.slice(0, -1), {
    isAmbiguous: true,
    apply: (text) => format.set(text, path, value),
    remove: (text, original) =>
      format.get(text, path) !== value || isNeeded(text) ? text : restore(format, text, path, original),
  });
}

/** Checks that the result parses, and on removal drops the containers on `path` that memhub made. */
function configEdit({ file, format }: Config<TableFormat>, path: Path, edit: Omit<Edit, 'file'>): Edit {
  const checked = (text: string): string => (format.get(text), text);
  return {
    ...edit,
    file,
    apply: (text) => checked(edit.apply(text)),
    remove(text, original) {
      let rest = edit.remove(text, original);
      if (rest === text) return text;
      for (let depth = path.length; depth > 0; depth--) {
        const container = path.slice(0, depth);
        const isEmpty = [[], {}].some((empty) => isDeepStrictEqual(format.get(rest, container), empty));
        if (isEmpty && !format.get(original, container)) rest = restore(format, rest, container, original);
      }
      return checked(rest);
    },
  };
}

function assign(format: TableFormat, text: string, path: Path, value: unknown): string {
  if (!isTable(value)) return format.set(text, path, value);
  return Object.entries(value).reduce((edited, [key, inner]) => assign(format, edited, [...path, key], inner), text);
}

function restore(format: TableFormat, text: string, path: Path, original: string): string {
  const value = format.get(original, path);
  return value === undefined ? format.remove(text, path) : format.set(text, path, value);
}

function removeItems(format: Format, text: string, path: Path, matches: IsOurs): string {
  return listOf(format.get(text, path)).reduceRight<string>(
    (edited, item, index) => (matches(item) ? format.remove(edited, [...path, index]) : edited),
    text,
  );
}
