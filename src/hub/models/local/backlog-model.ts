// The model for one run of background work. A short run uses the hub's own; a long one goes on at low priority.
import type { BackgroundLane } from '../../background-lane.ts';
import type { CurrentModel, Embedder } from './current-model.ts';
import { type ModelChild, ModelProcess } from './model-process.ts';

/** Below this, starting a process would cost more than it saves. */
const SHORT_RUN_MS = 1000;
/** An import that holds up the run has better use for the memory. */
const UNUSED_MS = 2000;

export type StartModelProcess = (modelsDir: string) => ModelChild;

export class BacklogModel implements Embedder {
  private process?: ModelProcess;
  private unused?: NodeJS.Timeout;
  private workedMs = 0;

  constructor(
    private readonly current: Pick<CurrentModel, 'get'>,
    private readonly lane: BackgroundLane,
    private start?: StartModelProcess,
  ) {}

  readonly embed: Embedder['embed'] = (text, options) =>
    this.lane.run(async () => {
      const model = await this.current.get();
      if (!model) throw new Error('The local model is no longer in use.');
      const startedAt = performance.now();
      const vector =
        (await this.embedInProcess(model.folder, text, options.maxTokens)) ?? (await model.embed(text, options));
      this.workedMs += performance.now() - startedAt;
      return vector;
    });

  end(): void {
    clearTimeout(this.unused);
    this.process?.end();
    this.process = undefined;
  }

  private async embedInProcess(folder: string, text: string, maxTokens: number): Promise<Float32Array | undefined> {
    if (!this.start || this.workedMs < SHORT_RUN_MS) return undefined;
    clearTimeout(this.unused);
    const vector = await (this.process ??= new ModelProcess(this.start(folder))).embed(text, maxTokens);
    this.unused = setTimeout(() => this.end(), UNUSED_MS).unref();
    // The hub's own model does the rest, or can say what is wrong with the files.
    if (!vector) this.start = undefined;
    return vector;
  }
}
