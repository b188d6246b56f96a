// The embedding model that the hub runs itself, in a worker thread.
import type { Log } from '../../../system/log.ts';
import { glanceAtModel } from '../../../system/model-files.ts';
import { type Failure, ModelThread } from './model-thread.ts';
import { readablePart } from './tokenizer.ts';

export { Encoder } from './encoder.ts';

export type LocalModelState = 'missing' | 'damaged' | 'unloaded' | 'loading' | 'ready';

/** After two crashes within this time, the model stays unloaded for as long. */
const CRASH_PAUSE_MS = 60_000;

export class LocalModel {
  readonly folder: string;
  readonly #log: Log;
  #thread?: ModelThread;
  /** Of the files as they were last seen. The thread and `#isDamaged` are about those. */
  #stamp = '';
  #isDamaged = false;
  #crashedAt = -Infinity;
  #pausedUntil = 0;
  #lastBackgroundCall: Promise<unknown> = Promise.resolve();
  #ending: Promise<unknown> = Promise.resolve();

  /** Loads nothing yet. */
  constructor(modelsDir: string, log: Log) {
    this.folder = modelsDir;
    this.#log = log;
  }

  /** Never throws. It looks at the files each time, and unloads a model whose files have changed. */
  state(): LocalModelState {
    const { condition, stamp } = glanceAtModel(this.folder);
    if (stamp !== this.#stamp) {
      this.#stamp = stamp;
      this.#isDamaged = false;
      this.#end("The local model's files have changed.");
    }
    if (condition !== 'present') return condition;
    if (this.#isDamaged) return 'damaged';
    if (!this.#thread) return 'unloaded';
    return this.#thread.isReady ? 'ready' : 'loading';
  }

  /** Idempotent, and never rejects: `state()` says how it went. */
  async load(): Promise<void> {
    if (this.state() === 'unloaded' && performance.now() >= this.#pausedUntil) {
      try {
        this.#thread = new ModelThread(this.folder, (failure) => this.#fail(failure));
      } catch (error) {
        this.#fail({ message: (error as Error).message, isDamage: false });
      }
    }
    await this.#thread?.started;
  }

  /**
   * A unit vector of 384. Text past `maxTokens`, which counts the marks of the start and the end, is cut. An urgent call
   * interrupts background ones. Loads the model if need be. Rejects if it cannot, or if it is unloaded meanwhile.
   */
  async embed(text: string, { maxTokens, urgent }: { maxTokens: number; urgent: boolean }): Promise<Float32Array> {
    if (!this.#thread?.isReady) await this.load();
    const thread = this.#thread;
    if (!thread?.isReady) throw new Error(`The local model is ${this.state()}.`);
    const request = { text: readablePart(text, maxTokens), maxTokens, urgent };
    if (urgent) return thread.embed(request);
    // Sent one at a time, so that an urgent call is never at the end of a long queue of messages.
    const call = this.#lastBackgroundCall.then(() => thread.embed(request));
    this.#lastBackgroundCall = call.catch(() => {});
    return call;
  }

  /** Frees the memory. A later `load()` works. */
  async unload(): Promise<void> {
    this.#end('The local model was unloaded.');
    await this.#ending;
  }

  #end(reason: string): void {
    if (this.#thread) this.#ending = Promise.allSettled([this.#ending, this.#thread.end(reason)]);
    this.#thread = undefined;
  }

  #fail({ message, isDamage }: Failure): void {
    const reason = isDamage
      ? `The local model is damaged (${message}). Run \`memhub model install\`.`
      : `The local model stopped: ${message}`;
    this.#log(reason);
    this.#end(reason);
    this.#isDamaged = isDamage;
    if (isDamage) return;
    const now = performance.now();
    if (now - this.#crashedAt < CRASH_PAUSE_MS) this.#pausedUntil = now + CRASH_PAUSE_MS;
    this.#crashedAt = now;
  }
}
