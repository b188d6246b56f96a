import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { getPriority } from 'node:os';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startModelProcess } from '../../../src/client/offload.ts';
import { BackgroundLane } from '../../../src/hub/background-lane.ts';
import { BacklogModel } from '../../../src/hub/models/local/backlog-model.ts';
import { Encoder, LocalModel } from '../../../src/hub/models/local/local-model.ts';
import { installedModels } from '../../support/local-model.ts';
import { describeWith } from '../../support/programs.ts';

const OPTIONS = { maxTokens: 256, urgent: false };
const TEXT = '部署 the app,\u2028then page whoever is on call.\n'.repeat(30);

test('background steps run one at a time, and none starts during an import', async () => {
  const [lane, events] = [new BackgroundLane(), []];
  const step = (name) => async () => {
    events.push(`${name} starts`);
    await new Promise(setImmediate);
    events.push(`${name} ends`);
  };
  let endImport;
  const importing = lane.pauseFor(new Promise((_, reject) => (endImport = reject))).catch(() => events.push('import'));
  const steps = Promise.all([lane.run(step('a')), lane.run(step('b'))]);
  await new Promise(setImmediate);
  endImport(new Error('refused'));
  await Promise.all([importing, steps]);
  expect(events).toEqual(['import', 'a starts', 'a ends', 'b starts', 'b ends']);
});

describeWith(['the local model'], 'a long backlog', () => {
  async function untilProcessStarts(start) {
    const [own, starting] = [new LocalModel(installedModels(), console.error), vi.fn(start)];
    const model = new BacklogModel({ get: async () => own }, new BackgroundLane(), starting);
    onTestFinished(() => (model.end(), own.unload()));
    let vector = await model.embed('short', OPTIONS);
    expect(starting).not.toHaveBeenCalled();
    while (starting.mock.calls.length === 0) vector = await model.embed(TEXT, OPTIONS);
    expect(vector).toEqual(new Encoder(installedModels()).embed(TEXT, OPTIONS.maxTokens));
    return { model, starting };
  }

  test('goes on in a process of low priority, which gives the same vectors and ends with the run', async () => {
    const { model, starting } = await untilProcessStarts(startModelProcess);
    const child = starting.mock.results[0].value;
    expect(getPriority(child.pid)).toBeGreaterThanOrEqual(10);
    model.end();
    expect(await once(child, 'exit')).toEqual([0, null]);
  });

  test("is finished by the hub's own model if that process dies", async () => {
    const { model, starting } = await untilProcessStarts(() => spawn(process.execPath, ['-e', 'process.exit(1)']));
    expect(await model.embed('more', OPTIONS)).toHaveLength(384);
    expect(starting).toHaveBeenCalledOnce();
  });
});
