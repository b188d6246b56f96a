// What differs between kinds of database. Everything else is written once, with kysely.
import type { Db } from './tables.ts';

/** The ids of the passages that hold a term. */
export interface Postings {
  anywhere: number[];
  inTitle: number[];
}

/** An inverted index over the rows of `passages`. It only finds; all scoring is in TypeScript, so databases agree. */
export interface TextIndex {
  create(db: Db): Promise<void>;
  add(db: Db, passageIds: number[]): Promise<void>;
  /** Call it before the passages are deleted. */
  remove(db: Db, memoryId: string): Promise<void>;
  clear(db: Db): Promise<void>;
  /** Adds each change to that term's count of passages. */
  countTerms(db: Db, changes: Map<string, number>): Promise<void>;
  /** One entry for each term, in order. */
  postings(db: Db, terms: string[]): Promise<Postings[]>;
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
