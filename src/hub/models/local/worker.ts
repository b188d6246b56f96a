// The thread that runs the model. The build bundles it on its own, so that it loads none of the rest of memhub.
import { parentPort, workerData } from 'node:worker_threads';
import { Encoder } from './encoder.ts';
import type { EmbedRequest, WorkerReply, WorkerStart } from './messages.ts';
import type { Steps } from '../../../protocol/steps.ts';
import { DamagedModel } from './stored-weights.ts';

/** V8 optimises only code that has run, and the first prompt should not be the one to pay for that. */
const WARM_UP = 'Which command runs the tests in this repository? 这个项目的测试怎么运行？';
const WARM_UP_RUNS = 3;

const port = parentPort!;
const { modelsDir, shared } = workerData as WorkerStart;
const urgentCount = new Int32Array(shared);
const reply = (message: WorkerReply): void => port.postMessage(message);
const background: { id: number; steps: Steps<Float32Array> }[] = [];

function reportingFailure(work: () => void): void {
  try {
    work();
  } catch (error) {
    reply({ kind: 'failed', message: (error as Error).message, isDamage: error instanceof DamagedModel });
  }
}

/** Runs background work until an urgent request is on its way. The answer to that calls this again. */
function advance(): void {
  while (background.length > 0 && Atomics.load(urgentCount, 0) === 0) {
    const { id, steps } = background[0]!;
    const { done, value } = steps.next();
    if (!done) continue;
    background.shift();
    reply({ kind: 'vector', id, vector: value });
  }
}

function accept(encoder: Encoder, { id, text, maxTokens, urgent }: EmbedRequest): void {
  if (urgent) {
    reply({ kind: 'vector', id, vector: encoder.embed(text, maxTokens) });
    Atomics.sub(urgentCount, 0, 1);
  } else background.push({ id, steps: encoder.embedInSteps(text, maxTokens) });
  advance();
}

reportingFailure(() => {
  const encoder = new Encoder(modelsDir);
  for (let run = 0; run < WARM_UP_RUNS; run++) encoder.embed(WARM_UP);
  port.on('message', (request: EmbedRequest) => reportingFailure(() => accept(encoder, request)));
  reply({ kind: 'ready' });
});
