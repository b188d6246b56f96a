// The columns and indexes of a database's tables, from the statements that created them.
import { cellsOf } from './btree.ts';
import type { Pages } from './pages.ts';

export interface Tree {
  root: number;
  columns: string[];
}

export interface TableSchema extends Tree {
  /** The column that is another name for the rowid. */
  rowidColumn?: string;
  indexes: Tree[];
}

const TOKEN = /--.*|\/\*[^]*?\*\/|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|[\w$]+|\S/g;
const CONSTRAINT = /^(constraint|primary|unique|check|foreign)$/i;

const unquoted = (name = ''): string => name.replace(/^["'`[]|["'`\]]$/g, '');
const has = (tokens: string[], word: RegExp): boolean => tokens.some((token) => word.test(token));
const namesIn = (items: string[][]): string[] => items.map(([name]) => unquoted(name));

/** The items between the first parentheses. */
function listIn(tokens: string[]): string[][] {
  const items: string[][] = [[]];
  let depth = 0;
  for (const token of tokens.slice(tokens.indexOf('(') + 1)) {
    depth += Number(token === '(') - Number(token === ')');
    if (depth < 0) break;
    if (depth === 0 && token === ',') items.push([]);
    else items.at(-1)!.push(token);
  }
  return items;
}

/** Leaves out what this reader cannot walk: views, virtual tables, and tables without a rowid. */
export function readSchema(pages: Pages): Map<string, TableSchema> {
  const entries = Array.from(cellsOf(pages, 1), (cell) => {
    const [type, name, table, root, sql] = cell.values() ?? [];
    const tokens = (String(sql ?? '').match(TOKEN) ?? []).filter((token) => !/^(--|\/\*)/.test(token));
    return { type, name: String(name), table, root: Number(root), tokens };
  });
  const schema = new Map<string, TableSchema>();
  for (const { type, name, root, tokens } of entries) {
    if (type !== 'table' || !root || has(tokens, /^without$/i)) continue;
    const items = listIn(tokens);
    const isColumn = (item: string[]): boolean => !CONSTRAINT.test(item[0] ?? '');
    const rowid = items.find((item) => /^integer$/i.test(item[1] ?? '') && has(item, /^primary$/i));
    // SQLite makes an index for each of these, numbered in this order.
    const keys = items.filter((item) => item !== rowid && has(item, /^(primary|unique)$/i));
    const indexes = entries
      .filter((entry) => entry.type === 'index' && entry.table === name)
      .flatMap((index) => {
        const key = index.tokens.length > 0 ? undefined : keys[Number(/\d+$/.exec(index.name)?.[0]) - 1];
        const definition = key ?? index.tokens;
        if (has(definition, /^(where|desc|collate)$/i)) return [];
        return { root: index.root, columns: namesIn(key && isColumn(key) ? [key] : listIn(definition)) };
      });
    schema.set(name, {
      root,
      columns: namesIn(items.filter(isColumn)),
      rowidColumn: rowid && unquoted(rowid[0]),
      indexes,
    });
  }
  return schema;
}
