import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scoreRecall } from '../../bench/score-recall.mjs';
import { ON_POSTGRES } from '../../support/postgres.ts';
import { describeWith, testFrom } from '../../support/programs.ts';
import { BUNDLE, connectedUser, newUser, ROOT, write } from '../../support/user.ts';

const CODING = join(ROOT, 'test/fixtures/recall/coding');

let scoring;
const scoreOnSqlite = () => (scoring ??= scoreRecall(CODING));

testFrom('ci', 'the coding set keeps its scores', async () => {
  const scores = await scoreOnSqlite();
  expect(scores.mrr10).toBeGreaterThanOrEqual(0.86);
  expect(scores.rightMemoryInjected).toBeGreaterThanOrEqual(0.75);
  expect(scores.injectedWhenNoneFits).toBeLessThanOrEqual(0.1);
  expect(scores.injectedOnChatter).toBeLessThanOrEqual(0.03);
});

describeWith(['postgres'], 'on PostgreSQL', { from: 'slow' }, () => {
  test('each score is within 0.01 of that on SQLite', async () => {
    const [onSqlite, onPostgres] = [await scoreOnSqlite(), await scoreRecall(CODING, ON_POSTGRES)];
    expect(Object.keys(onPostgres)).toHaveLength(5);
    for (const [name, score] of Object.entries(onSqlite))
      expect(Math.abs(onPostgres[name] - score), name).toBeLessThanOrEqual(0.01);
  });
});

testFrom('slow', 'the score measures the product: it falls when the shipped analyser is broken', async () => {
  const dropsWords = `function*analyseMemory(memory){return yield*intact({...memory,title:'',text:memory.text.slice(0,3)})}function*intact(`;
  const program = write(
    join(newUser().tmp, 'broken.js'),
    readFileSync(BUNDLE, 'utf8').replace('function*analyseMemory(', dropsWords),
  );
  expect((await scoreRecall(CODING, { program })).mrr10).toBeLessThan(0.3);
});

test('the installed hook finds the one memory in 5,000', async () => {
  const user = await connectedUser();
  const rows = Array.from({ length: 5000 }, (_, n) => ({
    text: `Service svc${n} listens on port ${10_000 + n} in staging`,
  }));
  expect((await user.json(['import', '-'], { input: JSON.stringify(rows) })).created).toBe(5000);
  expect((await user.recalled('which port does svc1234 use in staging?')).split('\n')[1]).toContain('port 11234');
});
