// The hub's long background work takes turns here, step by step, so that all of it together uses one core at most.
import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'es-toolkit';

/** So long after one request of an import, the next may be on its way. */
const BETWEEN_REQUESTS_MS = 500;

export class BackgroundLane {
  private readonly turn = new Mutex();
  private imports = 0;
  private importedAt = -Infinity;

  /** No step starts until the import is done. */
  pauseFor<Value>(request: Promise<Value>): Promise<Value> {
    this.imports++;
    return request.finally(() => {
      this.imports--;
      this.importedAt = performance.now();
    });
  }

  async run<Value>(step: () => Promise<Value>): Promise<Value> {
    await this.turn.acquire();
    try {
      while (this.imports > 0 || performance.now() - this.importedAt < BETWEEN_REQUESTS_MS)
        await sleep(BETWEEN_REQUESTS_MS / 5);
      return await step();
    } finally {
      this.turn.release();
    }
  }
}

/** For a step on the hub's own thread, whose priority must stay what it is. It rests as long as it worked. */
export async function thenRest<Value>(step: () => Promise<Value>): Promise<Value> {
  const start = performance.now();
  const value = await step();
  await sleep(performance.now() - start);
  return value;
}
