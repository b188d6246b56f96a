import { MAX_TOKENS } from './layout.ts';
import { runToEnd, type Steps } from '../../../protocol/steps.ts';
import { Tokenizer } from './tokenizer.ts';
import { Transformer, type Workspace, WORKSPACES } from './transformer.ts';

/**
 * The local model, in the calling thread. `maxTokens` counts the two tokens that mark the start and the end, and is
 * held to 512. The constructor and the methods throw `DamagedModel` for a file that is missing or wrong.
 */
export class Encoder {
  readonly #transformer: Transformer;
  readonly #tokenizer: Tokenizer;

  constructor(modelsDir: string) {
    this.#transformer = new Transformer(modelsDir);
    this.#tokenizer = new Tokenizer(this.#transformer.memory);
  }

  tokenize(text: string, maxTokens = MAX_TOKENS): number[] {
    return runToEnd(this.#tokenizer.tokenize(text, maxTokens));
  }

  /** A unit vector of 384. */
  embed(text: string, maxTokens = MAX_TOKENS): Float32Array {
    return runToEnd(this.#embed(text, maxTokens, WORKSPACES.immediate));
  }

  /** `embed`, in steps between which the other methods may be called. Only one may be under way. */
  embedInSteps(text: string, maxTokens = MAX_TOKENS): Steps<Float32Array> {
    return this.#embed(text, maxTokens, WORKSPACES.paused);
  }

  *#embed(text: string, maxTokens: number, space: Workspace): Steps<Float32Array> {
    const ids = yield* this.#tokenizer.tokenize(text, maxTokens);
    return toUnitLength(yield* this.#transformer.run(ids, space));
  }
}

function toUnitLength(vector: Float32Array): Float32Array {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0));
  return vector.map((value) => value / length);
}
