// What differs between kinds of database. Everything else is written once, with kysely.
import type { RawBuilder } from 'kysely';
import type { Db, Row } from './tables.ts';

export type IndexedPassage = Pick<Row<'passages'>, 'id' | 'title_terms' | 'terms'>;

export interface TextIndex {
  create(db: Db): Promise<void>;
  add(db: Db, passage: IndexedPassage): Promise<void>;
  remove(db: Db, passage: IndexedPassage): Promise<void>;
  clear(db: Db): Promise<void>;
  /** Adds each change to that term's count of passages. */
  countTerms(db: Db, changes: Map<string, number>): Promise<void>;
  /** A table of the passages that hold any of the terms. A lower `cost` is a better match. */
  matches(terms: string[]): RawBuilder<{ id: number; cost: number }>;
}

export interface Database {
  db: Db;
  driver: string;
  textIndex: TextIndex;
  backUp(label: string): Promise<void>;
  /** Leaves no trace on disk of rows that were deleted. */
  scrub(): Promise<void>;
  findDamage(): Promise<string[]>;
}
