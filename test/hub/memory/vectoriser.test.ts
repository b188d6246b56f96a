import { expect, test } from 'vitest';
import { Vectoriser } from '../../../src/hub/memory/index/vectoriser.ts';
import { newHub } from '../../support/hub.ts';

test('a backlog that new notes interrupt is finished, and the new ones go first', async () => {
  const { actor, call, save } = await newHub();
  const vectoriser = new Vectoriser(actor.db);
  const embedded = [];
  const model = { embed: async (text) => (embedded.push(text), Float32Array.of(1)) };
  async function addNotes(name, count) {
    for (let start = 0; start < count; start += 500) {
      const rows = Array.from({ length: 500 }, (_, n) => ({ text: `Ticket ${name}${start + n} is done` }));
      await call('POST', '/import', { rows });
    }
    vectoriser.restart();
  }

  await addNotes('a', 3000);
  // More than one window is done, so a look at the newest alone would take the rest for done too.
  await vectoriser.catchUp(model, () => embedded.length > 2300);
  const before = embedded.length;
  await save('The zeppelin docks at noon');
  vectoriser.restart();
  await vectoriser.catchUp(model, () => false);
  expect([embedded[before], embedded.length]).toEqual(['The zeppelin docks at noon', 3001]);

  await addNotes('b', 500);
  await vectoriser.catchUp(model, () => false);
  expect([embedded.length, await vectoriser.countPending()]).toEqual([3501, 0]);
});
