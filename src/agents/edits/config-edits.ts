// Edits of a host's configuration, in any format. Only memhub's own keys are set, so those that the user or the host
// adds to its entries survive a reinstall.
import { isDeepStrictEqual } from 'node:util';
import { dropRightWhile } from 'es-toolkit';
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

/** Undefined if the file does not parse: the edits to that file report the error. */
export function tryReadConfig(machine: Machine, { file, format }: Config<TableFormat>, path: Path): unknown {
  try {
    return format.get(machine.read(file), path);
  } catch {
    return undefined;
  }
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The items of all the lists in a table, such as the hooks of every event. */
export function itemsOfAllLists(table: unknown): unknown[] {
  return isTable(table) ? Object.values(table).flatMap(asList) : [];
}

/** Adds strings to a list. On removal, any that the list held before memhub stay. */
export function stringsInList(config: Config, path: Path, strings: string[]): Edit {
  const { format } = config;
  const missingFrom = (text: string): string[] =>
    strings.filter((one) => !asList(format.get(text, path)).includes(one));
  return configEdit(config, path, {
    mayBeUserWritten: true,
    apply: (text) => missingFrom(text).reduce((edited, string) => format.append(edited, path, string), text),
    remove: (text, original) =>
      removeItems(format, text, path, (item) => missingFrom(original).includes(item as string)),
  });
}

/**
 * The position of memhub's entry with this matcher, or -1. It has one entry for each of `matchers`. Those whose matcher
 * someone has changed are told apart by their order.
 */
function positionOf(list: unknown[], isOurs: IsOurs, matcher: unknown, matchers = [matcher]): number {
  const ours = list.filter(isOurs);
  const withMatcher = (wanted: unknown): unknown => ours.find((entry) => valueAt(entry, ['matcher']) === wanted);
  const changed = ours.filter((entry) => !matchers.includes(valueAt(entry, ['matcher'])));
  return list.indexOf(withMatcher(matcher) ?? changed[matchers.filter((one) => !withMatcher(one)).indexOf(matcher)]);
}

/** Adds memhub's item to a list, or updates it in place. `matchers` are those of all memhub's hooks in that list. */
export function itemInList(config: Config, path: Path, item: unknown, isOurs: IsOurs, matchers?: unknown[]): Edit {
  const { format } = config;
  return configEdit(config, path, {
    apply(text) {
      const index = positionOf(asList(format.get(text, path)), isOurs, valueAt(item, ['matcher']), matchers);
      return index < 0 ? format.append(text, path, item) : update(format, text, [...path, index], item);
    },
    remove: (text) => removeItems(format, text, path, isOurs),
  });
}

interface GroupedItem {
  /** The group's other fields. */
  group?: Table;
  /** Those of all memhub's groups in the list. */
  matchers?: unknown[];
  /** The field of the group that holds its items. */
  key: string;
  item: Table;
  isOurs: IsOurs;
}

/**
 * Adds `{ ...group, [key]: [item] }` to a list of groups. It is appended, and later updated in place, because Codex
 * ties trust to a hook's position.
 */
export function itemInGroup(config: Config, path: Path, grouped: GroupedItem): Edit {
  const { group = {}, matchers, key, item, isOurs } = grouped;
  const { format } = config;
  const groupsIn = (text: string): unknown[] => asList(format.get(text, path));
  const itemsOf = (one: unknown): unknown[] => asList(valueAt(one, [key]));
  const isOurGroup = (one: unknown): boolean => itemsOf(one).length > 0 && itemsOf(one).every(isOurs);

  function apply(text: string): string {
    const groups = groupsIn(text);
    const index = positionOf(groups, (one) => itemsOf(one).some(isOurs), group.matcher, matchers);
    if (index < 0) return format.append(text, path, { ...group, [key]: [item] });
    const edited = update(format, text, [...path, index, key, itemsOf(groups[index]).findIndex(isOurs)], item);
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
    movesOthers: (text) => dropRightWhile(groupsIn(text), isOurGroup).some(isOurGroup),
  };
}

/** Sets the fields of a table. If the user had that table before, removal restores its values. */
export function namedEntry(config: Config<TableFormat>, path: Path, fields: Table, isOurs?: IsOurs): Edit {
  const { format } = config;
  return configEdit(config, path, {
    mayBeUserWritten: !isOurs,
    apply: (text) => (isOurs?.(format.get(text, path)) ? update : assign)(format, text, path, fields),
    remove(text, original) {
      if (!(isOurs ?? isTable)(format.get(text, path))) return text;
      if (!format.get(original, path)) return format.remove(text, path);
      return Object.keys(fields).reduce((edited, key) => restore(format, edited, [...path, key], original), text);
    },
  });
}

/** Sets a value that the user's hooks may need too. Removal restores it only if `isNeeded` is false. */
export function sharedSetting(config: Config, path: Path, value: unknown, isNeeded: (text: string) => boolean): Edit {
  const { format } = config;
  return configEdit(config, path.slice(0, -1), {
    mayBeUserWritten: true,
    apply: (text) => format.set(text, path, value),
    remove: (text, original) =>
      format.get(text, path) !== value || isNeeded(text) ? text : restore(format, text, path, original),
  });
}

/**
 * Wraps an edit: checks that its result parses, and on removal drops the empty containers that memhub made on `path`.
 */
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

/** Like `assign`, for an item that is already memhub's. A time limit that the user set, or arguments that they added, stay. */
function update(format: TableFormat, text: string, path: Path, value: unknown): string {
  if (isTable(value))
    return Object.entries(value).reduce((edited, [key, inner]) => update(format, edited, [...path, key], inner), text);
  const current = format.get(text, path);
  const isUsers = Array.isArray(value)
    ? isDeepStrictEqual(asList(current).slice(0, value.length), value)
    : String(path.at(-1)).startsWith('timeout') && typeof current === 'number' && current > 0;
  return isUsers ? text : format.set(text, path, value);
}

function restore(format: TableFormat, text: string, path: Path, original: string): string {
  const value = format.get(original, path);
  return value === undefined ? format.remove(text, path) : format.set(text, path, value);
}

function removeItems(format: Format, text: string, path: Path, matches: IsOurs): string {
  return asList(format.get(text, path)).reduceRight<string>(
    (edited, item, index) => (matches(item) ? format.remove(edited, [...path, index]) : edited),
    text,
  );
}
