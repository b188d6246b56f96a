import { isPostgres, type TextIndex } from './database.ts';
import { gin } from './postgres/gin.ts';
import { fts5 } from './sqlite/fts5.ts';
import type { Db } from './tables.ts';

export function textIndexOf(db: Db): TextIndex {
  return isPostgres(db) ? gin : fts5;
}
