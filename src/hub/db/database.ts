// What differs between kinds of database. Everything else is written once, with kysely.
import { type Expression, PostgresAdapter, type SqlBool } from 'kysely';
import type { Backups } from './backups.ts';
import type { Corpus, TermTable } from './corpora.ts';
import type { Db } from './tables.ts';

export function isPostgres(db: Db): boolean {
  return db.getExecutor().adapter instanceof PostgresAdapter;
}

/** The ids of the passages that hold a term. */
export interface Postings {
  anywhere: number[];
  inTitle: number[];
}

/** An inverted index over the rows of `passages`. It only finds passages. All scoring is in TypeScript, so databases agree. */
export interface TextIndex {
  create(db: Db, corpus: Corpus): Promise<void>;
  /** Indexes those of the corpus's passages that meet the condition. */
  add(db: Db, corpus: Corpus, isNew: Expression<SqlBool>): Promise<void>;
  /** Call it before the passages are deleted. */
  remove(db: Db, corpus: Corpus, passageIds: number[]): Promise<void>;
  clear(db: Db, corpus: Corpus): Promise<void>;
  /** Adds each change to that term's count of passages. */
  countTerms(db: Db, table: TermTable, changes: [term: string, change: number][]): Promise<void>;
  /** One entry for each term, in order. `inTitle` is empty unless it is asked for. */
  postings(db: Db, corpus: Corpus, terms: { term: string; withTitles?: boolean }[]): Promise<Postings[]>;
}

/** The same over `past_passages`, whose terms are stored nowhere else. */
export interface SessionIndex {
  create(db: Db): Promise<void>;
  /** Each passage's distinct terms, separated by spaces. */
  add(db: Db, passages: [id: number, terms: string][]): Promise<void>;
  remove(db: Db, ids: number[]): Promise<void>;
  clear(db: Db): Promise<void>;
  /** For each term in order, the ids of the passages that hold it. */
  postings(db: Db, terms: string[]): Promise<number[][]>;
}

/** The other hub processes on one database. */
export interface Replicas {
  notify(message: string): void;
  /** `onConnect` is called after each reconnection too, since messages may have been missed meanwhile. */
  listen(onMessage: (message: string) => void, onConnect: () => void, until: AbortSignal): void;
  /** Does the work unless another replica holds this job's lock, and returns whether it did. */
  withLock(job: string, work: () => Promise<void>): Promise<boolean>;
}

/** Writes and transactions run one at a time, across all replicas, but for those of `locks.ts`. */
export interface Database {
  db: Db;
  /** For requests that an agent waits for, which change no memory. See give-way.ts. */
  urgentDb: Db;
  driver: string;
  /** Absent where one process owns the database. */
  replicas?: Replicas;
  /** Returns the path of the copy, which is a SQLite file. */
  backUp(label: string): Promise<string>;
  /** Like `backUp`, for a hub that is serving: requests go on meanwhile. It throws if the copy is damaged. */
  snapshot(label: string): Promise<string>;
  backups: Backups;
  /** On SQLite, leaves no trace on disk of rows that were deleted. PostgreSQL only frees their space for reuse. */
  scrub(): Promise<void>;
  /** Drops what it has cached in this process. */
  releaseMemory?(): Promise<void>;
  findDamage(): Promise<string[]>;
}
