// The model in a process of its own, since on most systems a thread cannot have a lower priority than the hub.
// A line of JSON goes in for each text, and a line with its vector comes back.
import type { ChildProcessByStdio } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { linesOf } from '../../../system/streams.ts';
import { readablePart } from './tokenizer.ts';

export type ModelChild = ChildProcessByStdio<Writable, Readable, null>;

export class ModelProcess {
  private readonly replies: AsyncIterator<string>;

  constructor(private readonly child: ModelChild) {
    for (const emitter of [child, child.stdin]) emitter.on('error', () => {});
    this.replies = linesOf(child.stdout);
  }

  /** Undefined if the process has ended. */
  async embed(text: string, maxTokens: number): Promise<Float32Array | undefined> {
    this.child.stdin.write(`${JSON.stringify([readablePart(text, maxTokens), maxTokens])}\n`);
    const { done, value } = await this.replies.next();
    return done ? undefined : Float32Array.from(JSON.parse(value));
  }

  /** So does the hub's death. */
  end(): void {
    this.child.stdin.end();
  }
}

/** In the model's process. */
export async function answerHub(modelsDir: string): Promise<void> {
  const { Encoder } = await import('./encoder.ts');
  const encoder = new Encoder(modelsDir);
  for await (const line of linesOf(process.stdin))
    process.stdout.write(`${JSON.stringify([...encoder.embed(...(JSON.parse(line) as [string, number]))])}\n`);
}
