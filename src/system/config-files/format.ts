export type Path = (string | number)[];

/** Reads and edits a kind of file. An edit splices the text, so that everything else keeps its bytes. */
export interface TableFormat {
  /** Throws a `SyntaxFault` if the text does not parse. */
  get(text: string, path?: Path): unknown;
  /** Creates the tables above it. */
  set(text: string, path: Path, value: unknown): string;
  remove(text: string, path: Path): string;
}

export interface Format extends TableFormat {
  /** Adds an item at the end of a list, creating the list if need be. */
  append(text: string, path: Path, item: unknown): string;
}

export type Table = Record<string, unknown>;

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, step) => (value as Table | null | undefined)?.[step], root);
}
