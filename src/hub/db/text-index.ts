import { isPostgres, type SessionIndex, type TextIndex } from './database.ts';
import { gin, sessionGin } from './postgres/gin.ts';
import { fts5, sessionFts5 } from './sqlite/fts5.ts';
import type { Db } from './tables.ts';

export function textIndexOf(db: Db): TextIndex {
  return isPostgres(db) ? gin : fts5;
}

export function sessionIndexOf(db: Db): SessionIndex {
  return isPostgres(db) ? sessionGin : sessionFts5;
}
