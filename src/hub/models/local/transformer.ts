// XLM-RoBERTa's forward pass, as calls to the kernel.
import { allocator, type Dense, INNER_WIDTH, type Layer, LAYOUT, MAX_TOKENS, ROW_BYTES, WIDTH } from './layout.ts';
import type { Steps } from '../../../protocol/steps.ts';
import { type Kernel, startKernel } from './start-kernel.ts';
import { EmbeddingTables, readPrepared } from './stored-weights.ts';

/** The tokens of one step. A multiple of the kernel's tile of four. */
const BLOCK = 16;

/** What a text keeps between its steps. Only the pages that a text reaches take up memory. */
export interface Workspace {
  states: number;
  keys: number;
  values: number;
}

const take = allocator(LAYOUT.end);
const workspace = (): Workspace => ({
  states: take(MAX_TOKENS * ROW_BYTES),
  keys: take(MAX_TOKENS * ROW_BYTES),
  values: take(MAX_TOKENS * ROW_BYTES),
});
/** One for a text that runs to its end, and one for the text that is paused meanwhile. */
export const WORKSPACES = { immediate: workspace(), paused: workspace() };
/** Used within one step. */
const SCRATCH = {
  quantised: take(BLOCK * (4 + INNER_WIDTH * 2)),
  narrow: take(BLOCK * ROW_BYTES),
  wide: take(BLOCK * INNER_WIDTH * 4),
  scores: take((MAX_TOKENS + 4) * 4),
};
const MEMORY_BYTES = take(0);

export class Transformer {
  /** Starts with the prepared file. */
  readonly memory: ArrayBuffer;
  readonly #kernel: Kernel;
  readonly #tables: EmbeddingTables;

  constructor(modelsDir: string) {
    [this.#kernel, this.memory] = startKernel(MEMORY_BYTES);
    readPrepared(modelsDir, this.memory);
    this.#tables = new EmbeddingTables(modelsDir, this.memory);
  }

  /** Returns the last layer's state of the first token. That layer is not computed for the others. */
  *run(ids: number[], space: Workspace): Steps<Float32Array> {
    for (let first = 0; first < ids.length; first += BLOCK) {
      this.#lookUp(ids.slice(first, first + BLOCK), first, space);
      yield;
    }
    for (const layer of LAYOUT.layers) {
      for (let first = 0; first < ids.length; first += BLOCK) {
        this.#project(layer, first, Math.min(BLOCK, ids.length - first), space);
        yield;
      }
      const count = layer === LAYOUT.layers.at(-1) ? 1 : ids.length;
      for (let first = 0; first < count; first += BLOCK) {
        const [states, rows] = [space.states + first * ROW_BYTES, Math.min(BLOCK, count - first)];
        this.#attend(layer, states, rows, ids.length, space);
        yield;
        this.#feedForward(layer, states, rows);
        yield;
      }
    }
    return new Float32Array(this.memory, space.states, WIDTH).slice();
  }

  #lookUp(ids: number[], first: number, space: Workspace): void {
    const states = space.states + first * ROW_BYTES;
    this.#tables.read(ids, first, states, SCRATCH.narrow);
    const positions = new Float32Array(this.memory, SCRATCH.narrow, ids.length * WIDTH);
    const tokenType = new Float32Array(this.memory, LAYOUT.tokenType, WIDTH);
    for (let index = 0; index < positions.length; index++) positions[index]! += tokenType[index % WIDTH]!;
    this.#kernel.addAndNormalise(states, SCRATCH.narrow, ids.length, LAYOUT.embeddingNorm);
  }

  #project({ key, value }: Layer, first: number, rows: number, { states, keys, values }: Workspace): void {
    const offset = first * ROW_BYTES;
    this.#dense(keys + offset, states + offset, rows, key);
    this.#kernel.linear(values + offset, SCRATCH.quantised, rows, value.address, WIDTH, WIDTH);
  }

  #attend(layer: Layer, states: number, rows: number, tokens: number, { keys, values }: Workspace): void {
    this.#dense(SCRATCH.narrow, states, rows, layer.query);
    this.#kernel.attend(SCRATCH.narrow, rows, keys, values, tokens, SCRATCH.scores);
    this.#dense(SCRATCH.narrow, SCRATCH.narrow, rows, layer.attentionOutput);
    this.#kernel.addAndNormalise(states, SCRATCH.narrow, rows, layer.attentionNorm);
  }

  #feedForward(layer: Layer, states: number, rows: number): void {
    this.#dense(SCRATCH.wide, states, rows, layer.intermediate);
    this.#kernel.gelu(SCRATCH.wide, rows * INNER_WIDTH);
    this.#dense(SCRATCH.narrow, SCRATCH.wide, rows, layer.output);
    this.#kernel.addAndNormalise(states, SCRATCH.narrow, rows, layer.outputNorm);
  }

  #dense(output: number, input: number, rows: number, { address, inputs, outputs }: Dense): void {
    this.#kernel.quantise(SCRATCH.quantised, input, rows, inputs);
    this.#kernel.linear(output, SCRATCH.quantised, rows, address, inputs, outputs);
  }
}
