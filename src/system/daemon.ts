// What the local hub and the Runtime share: one process owns a folder, and says how to reach it in a state file.
import { existsSync, rmSync } from 'node:fs';
import { attempt } from 'es-toolkit';
import { join } from 'pathe';
import { describeError, type ErrorDetail, MemhubError } from '../protocol/errors.ts';
import { VERSION } from '../protocol/version.ts';
import { readState, writeState } from './files.ts';
import { type LockOwner, shares } from './lock-owner.ts';
import { type Fence, findOwnerElsewhere, isHeld, ownerOf, tryLock } from './owner-lock.ts';
import { poll } from './time.ts';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** After this long, a launched process's id may be another's. */
const LAUNCH_MS = 10_000;

export type DaemonState<Details> = Details & { pid: number; version: string; lock: string };

export interface DaemonLock<Details> {
  isIntact(): boolean;
  /** Tells clients that this process is ready. */
  publish(details: Details): void;
  /** Calls `stop` on a signal, and when the lock is lost, as with a deleted folder. */
  onShutdown(stop: () => void): void;
  release(): void;
}

export class Daemon<Details> {
  private readonly stateFile: string;
  private readonly failureFile: string;
  private readonly launchFile: string;
  private readonly lockFolder: string;

  constructor(
    readonly folder: string,
    readonly name: 'hub' | 'runtime',
    private readonly fence?: Fence,
  ) {
    this.stateFile = join(folder, `${name}.json`);
    this.failureFile = join(folder, `${name}-failure.json`);
    this.launchFile = join(folder, `${name}-launch.json`);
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

  /** With `waits`, an owner that has died is never reported, but it takes up to a second to tell. */
  findElsewhere({ waits }: { waits: boolean }): Promise<LockOwner | undefined> {
    return findOwnerElsewhere(this.lockFolder, waits);
  }

  /** Throws if the process runs on another machine that shares the folder. */
  async refuseIfElsewhere(patience: { waits: boolean }): Promise<void> {
    const owner = await this.findElsewhere(patience);
    if (!owner) return;
    const where = `on ${owner.host} (pid ${owner.pid})`;
    if (this.name === 'runtime') {
      const hint = 'Hooks work here without it. To move it, run `memhub runtime stop` there, and start it here.';
      throw new MemhubError('runtime_worker_not_running', `This home's Runtime runs ${where}.`, hint);
    }
    throw new MemhubError(
      'store_in_use',
      `${this.folder} is in use by the hub ${where}, which cannot be reached from here.`,
      'Saves are queued for it. To move the store, run `memhub hub stop` there. To use it from both, run `memhub serve` on one and `memhub login`.',
    );
  }

  /** False if it runs in another container, where its pid is some other process's here. */
  canSignal(state: DaemonState<Details>): boolean {
    return shares(ownerOf(this.lockFolder, state.lock), 'processes');
  }

  /** A clean shutdown removes the state file, so one with no owner here means a crash, or another machine. */
  async hasCrashed(): Promise<boolean> {
    return existsSync(this.stateFile) && !(await this.find());
  }

  async forgetCrash(): Promise<void> {
    if ((await this.hasCrashed()) && !(await this.findElsewhere({ waits: false })))
      rmSync(this.stateFile, { force: true });
  }

  /** Takes the lock, and waits for an owner that is shutting down. Undefined if another process is running. */
  async acquire(timeoutMs: number): Promise<DaemonLock<Details> | undefined> {
    const findOwner = async (): Promise<unknown> => (await this.find()) ?? this.findElsewhere({ waits: true });
    const lock = await poll(
      async () => ((await findOwner()) ? 'taken' : tryLock(this.lockFolder, this.fence)),
      timeoutMs,
      50,
    );
    if (!lock || lock === 'taken') return undefined;
    return {
      isIntact: lock.isIntact,
      publish: (details) => {
        if (!lock.isIntact()) return;
        writeState(this.stateFile, { ...details, pid: process.pid, version: VERSION, lock: lock.token });
        rmSync(this.launchFile, { force: true });
      },
      onShutdown(stop) {
        for (const signal of STOP_SIGNALS) process.on(signal, stop);
        lock.onLost(stop);
      },
      release: () => {
        attempt(() => lock.isIntact() && rmSync(this.stateFile));
        lock.release();
      },
    };
  }

  /** A hook that launches the process may end before it is ready, and the next must not launch another. */
  noteLaunch(pid: number | undefined): void {
    attempt(() => writeState(this.launchFile, { pid, at: Date.now() }));
  }

  isLaunching(): boolean {
    const { pid, at = 0 } = readState<{ pid?: number; at: number }>(this.launchFile) ?? {};
    return pid !== undefined && Math.abs(Date.now() - at) < LAUNCH_MS && !attempt(() => process.kill(pid, 0))[0];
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
