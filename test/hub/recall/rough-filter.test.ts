import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MEAN_VECTOR } from '../../../src/hub/recall/fitted/models.ts';
import { roughlyNearest } from '../../../src/hub/recall/meaning/rough-filter.ts';
import { SIGN_BYTES, similarityAt, similarityTable } from '../../../src/hub/recall/meaning/signs.ts';
import { seeded, SEEDED_LIMIT } from '../../support/seeded.mjs';

test('of 40,000 signs in lists of any length, a tenth holds the forty nearest', () => {
  for (const seed of fc.sample(fc.integer({ min: 1, max: 1e9 }), { seed: 1, numRuns: 3 })) {
    const next = seeded(seed);
    const random = () => next() / SEEDED_LIMIT;
    const vector = Float32Array.from(MEAN_VECTOR, (mean) => mean + 0.05 * (random() + random() + random() - 1.5));
    const lists = [0, 1, 2048, 37_951].map((count) =>
      Uint8Array.from({ length: count * SIGN_BYTES }, () => 256 * random()),
    );
    const [table, places] = [similarityTable(vector), roughlyNearest(vector, lists, 4000)];
    const all = lists.flatMap((signs, list) =>
      Array.from({ length: signs.length / SIGN_BYTES }, (_, place) => ({
        list,
        place,
        similarity: similarityAt(table, signs, place * SIGN_BYTES),
      })),
    );
    const nearest = all.sort((a, b) => b.similarity - a.similarity).slice(0, 40);
    expect(nearest.filter(({ list, place }) => !places[list].includes(place))).toEqual([]);
    expect(places.flat().length).toBeLessThan(6000);
  }
});
