import { expect, test, vi } from 'vitest';
import { finishRebuild, startRebuild } from '../../../src/hub/memory/index/rebuild.ts';
import { newHub } from '../../support/hub.ts';

test('a rebuild of the index goes in steps, resumes, and lets saves, searches and rules through', async () => {
  const {
    actor: { db },
    call,
    save,
    find,
    dispatch,
  } = await newHub();
  await call('POST', '/import', { rows: Array.from({ length: 250 }, (_, n) => ({ text: `The zeppelin${n} docks` })) });
  await call('POST', '/rules', { action: 'deny', pattern: 'rm *', reason: 'no', scope: 'global' });
  const passages = () => db.selectFrom('passages').select(['id', 'terms', 'length']).orderBy('memory_id').execute();
  const before = await passages();
  await db.updateTable('index_totals').set({ analyser: 2 }).execute();
  await db.updateTable('passages').set({ end: 3 }).where('id', 'in', [before[0].id, before[249].id]).execute();

  // As if each step used up the time that a start allows.
  let time = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (time += 10_000));
  const started = [await startRebuild(db), await startRebuild(db)];
  clock.mockRestore();
  expect(started).toEqual([100, 200].map((done) => ({ done, total: 250 })));
  await save('The airship is late');
  expect(await find('zeppelin249')).toContainEqual(expect.objectContaining({ title: 'The zeppelin249 docks' }));
  expect((await dispatch({ type: 'pre_exec', command: 'rm x' })).decision).toBe('deny');

  const steps = [];
  await finishRebuild(db, new AbortController().signal, (progress) => steps.push(progress?.done));
  expect([steps, await startRebuild(db)]).toEqual([[250, undefined], undefined]);
  const redone = (await passages()).slice(0, 250).flatMap(({ id }, index) => (id === before[index].id ? [] : index));
  expect(redone).toEqual([0, 249]);
  expect(await find('airship')).toHaveLength(1);
  expect(Object.values(await call('POST', '/store/repair-edges', {})).filter(Boolean)).toEqual([]);
});
