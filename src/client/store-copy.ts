// Copies of a store are made by its hub, since only the hub may open a live database.
import { chmodSync, copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'pathe';
import { type ErrorDetail, MemhubError } from '../protocol/errors.ts';
import type { Backup } from '../protocol/upkeep.ts';
import { listFolder, makePrivateFolder, moveDurably, readText, realPath, writePrivate } from '../system/files.ts';
import { addToLedger, readLedger } from '../system/purge-ledger.ts';
import { databaseFile, hubOf, identityFile } from '../system/store-files.ts';
import { HubClient, SLOW } from './hub-client.ts';
import { inBatches, parseRows } from './import/rows.ts';
import { findLocalHub, stopLocalHub } from './local-hub.ts';
import { addRules, missingRules, rulesAt } from './rule-copy.ts';
import { resolveTarget } from './target.ts';

interface Move {
  from: string;
  to: string;
  /** The user's own store, whose purges also hold for a backup of it. */
  localStore: string;
  dryRun: boolean;
  /** Back up the destination first or, if it is new, the source. */
  backup: boolean;
}

/** A database server that a store can move into. */
export interface Destination {
  name: string;
  check(): Promise<void>;
  fillFrom(file: string, onProgress: (rows: number) => void): Promise<Record<string, number>>;
}

export interface MoveReport extends Pick<Move, 'from' | 'to'> {
  /** A `copy` has everything: forgotten memories, keys, rules and logs. A `merge` has what an export has, and the rules on commands. */
  mode: 'copy' | 'merge';
  dry_run: boolean;
  memories: number;
  created: number;
  updated: number;
  unchanged: number;
  failed: number;
  /** After a merge: how many rules were added. */
  rules?: number;
  backup?: Backup;
  /** After a copy into PostgreSQL: the row count of each table, which is equal on both sides. */
  tables?: Record<string, number>;
  ok?: false;
  error?: ErrorDetail;
}

const ZERO_COUNTS = { created: 0, updated: 0, unchanged: 0, failed: 0 };

export async function backUpTo(hub: HubClient, path: string): Promise<Backup> {
  if (hub.target.kind !== 'local')
    throw new MemhubError(
      'invalid_input',
      'A remote hub keeps its backups on its own machine.',
      'Leave out --to, or use `memhub export`.',
    );
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory())
    throw new MemhubError('invalid_input', `${path} exists.`, 'Name a new file, or a folder.');
  const made = await hub.call('backUpStore', {}, SLOW);
  const target = stats ? join(path, basename(made.path)) : path;
  try {
    copyPrivately(made.path, target);
  } finally {
    rmSync(made.path);
  }
  return { ...made, path: target };
}

export async function migrateStore(
  { from, to, localStore, dryRun, backup }: Move,
  onProgress: (done: number) => void,
): Promise<MoveReport> {
  const { store, isFile } = findSource(from);
  if (realPath(store) === realPath(to)) throw new MemhubError('invalid_input', '--from and --to are the same store.');
  const mode = existsSync(databaseFile(to)) ? 'merge' : 'copy';
  if (mode === 'copy' && existsSync(to) && (!statSync(to).isDirectory() || listFolder(to).includes('hub.db-wal')))
    throw new MemhubError(
      'invalid_input',
      `${to} is neither a store nor a folder for a new one.`,
      'Name a new folder.',
    );

  return withHubOf(store, isFile, [localStore, to], async (source) => {
    const { memories } = await source.call('overview', {}, SLOW);
    const report: MoveReport = { from, to, mode, dry_run: dryRun, memories, ...ZERO_COUNTS };
    if (dryRun) return report;
    if (mode === 'merge')
      return withHubOf(to, false, [], (target) => merge(source, target, report, backup, onProgress));
    const made = await source.call('backUpStore', {}, SLOW);
    try {
      await place(made.path, to, readText(identityFile(store)));
    } finally {
      if (!backup) rmSync(made.path);
    }
    return { ...report, memories: made.memories, created: made.memories, ...(backup && !isFile && { backup: made }) };
  });
}

export async function migrateToServer(
  { from, localStore, dryRun, backup }: Omit<Move, 'to'>,
  destination: Destination,
  onProgress: (done: number) => void,
): Promise<MoveReport> {
  const { store, isFile } = findSource(from);
  await destination.check();
  return withHubOf(store, isFile, [localStore], async (source) => {
    const { memories } = await source.call('overview', {}, SLOW);
    const report: MoveReport = { from, to: destination.name, mode: 'copy', dry_run: dryRun, memories, ...ZERO_COUNTS };
    if (dryRun) return report;
    const made = await source.call('backUpStore', {}, SLOW);
    const scratch = mkdtempSync(join(tmpdir(), 'memhub-'));
    try {
      copyPrivately(made.path, databaseFile(scratch));
      const tables = await destination.fillFrom(databaseFile(scratch), onProgress);
      return {
        ...report,
        memories: made.memories,
        created: made.memories,
        tables,
        ...(backup && !isFile && { backup: made }),
      };
    } finally {
      rmSync(scratch, { recursive: true, force: true });
      if (!backup) rmSync(made.path);
    }
  });
}

export function findSource(from: string): { store: string; isFile: boolean } {
  const store = basename(from) === 'hub.db' && existsSync(identityFile(dirname(from))) ? dirname(from) : from;
  const isFile = statSync(store, { throwIfNoEntry: false })?.isFile() ?? false;
  if (isFile ? statSync(store).size === 0 : !existsSync(databaseFile(store)))
    throw new MemhubError(
      'not_found',
      `${from} is neither a store nor a backup.`,
      'Name a folder that holds hub.db, or a file from `memhub store backup`.',
    );
  return { store, isFile };
}

/**
 * Calls `use` with the store's hub, and stops the hub again if it was not running. A backup file is copied first, since
 * a hub would migrate it. That copy loses what has since been purged in the stores `purgedIn`.
 */
export async function withHubOf<Value>(
  path: string,
  isFile: boolean,
  purgedIn: string[],
  use: (hub: HubClient) => Promise<Value>,
): Promise<Value> {
  const store = isFile ? mkdtempSync(join(tmpdir(), 'memhub-')) : path;
  const wasRunning = await findLocalHub(store);
  try {
    if (isFile) {
      copyPrivately(path, databaseFile(store));
      addToLedger(store, purgedIn.flatMap(readLedger));
    }
    return await use(new HubClient(resolveTarget({ store }, {}), SLOW.timeoutMs!));
  } finally {
    if (!wasRunning) await stopLocalHub(store);
    if (isFile) rmSync(store, { recursive: true, force: true });
  }
}

/** Under the store's lock, so that no hub creates a database there meanwhile. */
async function place(database: string, store: string, identity: string | undefined): Promise<void> {
  const lock = await hubOf(store).acquire(0);
  try {
    if (!lock || existsSync(databaseFile(store)))
      throw new MemhubError('store_in_use', `A hub has just started in ${store}.`, 'Run this again, to merge into it.');
    if (identity) writePrivate(identityFile(store), identity);
    copyPrivately(database, databaseFile(store));
  } finally {
    lock?.release();
  }
}

async function merge(
  source: HubClient,
  target: HubClient,
  report: MoveReport,
  backup: boolean,
  onProgress: (done: number) => void,
): Promise<MoveReport> {
  if (backup) report.backup = await target.call('backUpStore', {});
  const problems: string[] = [];
  const purged = new Set(readLedger(report.to).map(({ tombstone }) => tombstone.id));
  for (let cursor: string | null = ''; cursor !== null;) {
    const page = await source.call('exportMemories', { limit: 500, cursor });
    const { rows, errors } = parseRows(JSON.stringify(page.items.filter(({ id }) => !purged.has(String(id)))));
    for (const batch of inBatches(rows)) {
      const result = await target.call('importMemories', { rows: batch.map(({ row }) => row) });
      for (const status of ['created', 'updated', 'unchanged'] as const) report[status] += result[status];
      problems.push(...result.errors.map(({ message }) => message));
      onProgress(report.created + report.updated + report.unchanged);
    }
    problems.push(...errors.map(({ message }) => message));
    cursor = page.next_cursor as string | null;
  }
  report.rules = (await addRules(target, missingRules(await rulesAt(source), await rulesAt(target)))).length;
  if (problems.length === 0) return report;
  const error: ErrorDetail = {
    code: 'invalid_input',
    message: `Not all could be copied: ${problems[0]}`,
    hint: 'The source is unchanged.',
  };
  return { ...report, failed: problems.length, ok: false, error };
}

export function copyPrivately(from: string, to: string): void {
  const partial = `${to}.partial`;
  makePrivateFolder(dirname(to));
  try {
    copyFileSync(from, partial);
    chmodSync(partial, 0o600);
    moveDurably(partial, to);
  } finally {
    rmSync(partial, { force: true });
  }
}
