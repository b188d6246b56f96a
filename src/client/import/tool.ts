// What a reader of another tool's export provides, and the pieces that the readers share.
import { splitList } from '../../protocol/text.ts';
import { isTable, type Table } from '../../system/config-files/format.ts';
import { parseJson } from '../../system/json.ts';

export interface Tool {
  /** The origin of its notes, and the scheme of their URIs. */
  name: string;
  /** How to get a file that can be imported, and what gives away the tool's SQLite file: its name or its schema. */
  database?: { mark: RegExp; howToExport: string };
  /** A record is the file's one JSON object, an item of its array, or one of its lines. */
  recognises(record: Table): boolean;
  read(records: Table[]): Entry[];
}

export type Reason =
  | 'deleted'
  | 'expired'
  | 'superseded'
  | 'archived'
  | 'prompts'
  | 'session_logs'
  | 'derived'
  | 'empty'
  | 'forgotten'
  | 'other_projects';

export interface Note {
  /** The same in every export that has this note. */
  id: string;
  text: string;
  title?: string;
  tags?: string[];
  files?: string[];
  pinned?: boolean;
  created?: unknown;
  updated?: unknown;
  /** The tool's name for the project, and a folder in which it was worked on. */
  project?: string;
  folder?: string;
  /** About the user, in whichever project it was saved. */
  isPersonal?: boolean;
}

/** A note, or the reason why it is left out. */
export type Entry = Note | Reason;

export function textOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
}

/** Straight from a database's column, it is still JSON. */
export function tableOf(value: unknown): Table {
  const table = typeof value === 'string' ? parseJson(value) : value;
  return isTable(table) ? table : {};
}

export function tablesOf(value: unknown): Table[] {
  return Array.isArray(value) ? value.filter(isTable) : [];
}

/** An array, its JSON, or items with commas between them. */
export function listOf(value: unknown): string[] {
  const list = typeof value === 'string' && value.startsWith('[') ? (parseJson(value) ?? value) : value;
  return Array.isArray(list) ? list.map(textOf).filter(Boolean) : splitList(textOf(list));
}

export function allAs(reason: Reason, records: unknown): Reason[] {
  return tablesOf(records).map(() => reason);
}

/** For a tool that counts its rows from 1 on each machine. */
export function idWithTime(id: unknown, created: unknown): string {
  return `${textOf(created).replace(/\D/g, '').slice(0, 14)}-${textOf(id)}`;
}
