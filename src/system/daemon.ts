// What the local hub and the Runtime share: one process owns a folder, and says how to reach it in a state file.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'pathe';
import { describeError, type ErrorDetail } from '../protocol/errors.ts';
import { VERSION } from '../protocol/version.ts';
import { readState, writeState } from './files.ts';
import { isHeld, tryLock } from './owner-lock.ts';
import { poll } from './time.ts';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export type DaemonState<Details> = Details & { pid: number; version: string; lock: string };

export interface DaemonLock<Details> {
  /** Tells clients that this process is ready. */
  publish(details: Details): void;
  /** Calls `stop` on a signal, and when the folder is deleted. */
  onShutdown(stop: () => void): void;
  release(): void;
}

export class Daemon<Details> {
  private readonly stateFile: string;
  private readonly failureFile: string;
  private readonly lockFolder: string;

  constructor(
    readonly folder: string,
    readonly name: 'hub' | 'runtime',
  ) {
    this.stateFile = join(folder, `${name}.json`);
    this.failureFile = join(folder, `${name}-failure.json`);
    this.lockFolder = join(folder, 'lock');
  }

  /** The state file, but only while its writer holds the lock: a pid or a port may have been reused. */
  async find(): Promise<DaemonState<Details> | undefined> {
    const state = readState<DaemonState<Details>>(this.stateFile);
    return state?.lock && (await this.isAlive(state)) ? state : undefined;
  }

  isAlive(state: DaemonState<Details>): Promise<boolean> {
    return isHeld(this.lockFolder, state.lock);
  }

  /** A clean shutdown removes the state file, so one without a lock means a crash. */
  async hasCrashed(): Promise<boolean> {
    return existsSync(this.stateFile) && !(await this.find());
  }

  forgetCrash(): void {
    rmSync(this.stateFile, { force: true });
  }

  /** Takes the lock, and waits for an owner that is shutting down. Undefined if another process is running. */
  async acquire(timeoutMs: number): Promise<DaemonLock<Details> | undefined> {
    const lock = await poll(async () => ((await this.find()) ? 'taken' : tryLock(this.lockFolder)), timeoutMs, 50);
    if (!lock || lock === 'taken') return undefined;
    let stopWatching: (() => void) | undefined;
    return {
      publish: (details) => {
        if (lock.isIntact())
          writeState(this.stateFile, { ...details, pid: process.pid, version: VERSION, lock: lock.token });
      },
      onShutdown(stop) {
        for (const signal of STOP_SIGNALS) process.on(signal, stop);
        const watch = setInterval(() => lock.isIntact() || stop(), 1000).unref();
        stopWatching = () => clearInterval(watch);
      },
      release: () => {
        stopWatching?.();
        if (lock.isIntact()) rmSync(this.stateFile, { force: true });
        lock.release();
      },
    };
  }

  /** A detached process has no stderr, so it writes its startup error to a file for its parent. */
  reportFailure(error: unknown): void {
    writeState(this.failureFile, describeError(error));
  }

  /** Throws the error that kept a process from writing its failure file, such as a full disk. */
  requireWritable(): void {
    this.reportFailure('');
    this.takeFailure();
  }

  takeFailure(): ErrorDetail | undefined {
    const failure = readState<ErrorDetail>(this.failureFile);
    rmSync(this.failureFile, { force: true });
    return failure;
  }
}
