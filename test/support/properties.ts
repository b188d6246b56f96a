import fc from 'fast-check';
import { runsAt } from './levels.ts';

/** Seeded, so that a failure repeats. */
export function holds(...arbitrariesAndCheck) {
  fc.assert(fc.property(...arbitrariesAndCheck), {
    seed: 20_260_101,
    numRuns: Number(process.env.PROPERTY_RUNS ?? (runsAt('ci') ? 300 : 100)),
  });
}

/** Text joined from these pieces. */
export const textOf = (pieces, maxLength = 30) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((parts) => parts.join(''));

/** For a check that starts processes: no shrinking, and of its few runs half at `ci` and a quarter at `quick`. */
export function holdsSlowly(numRuns, ...arbitrariesAndCheck) {
  const runs = Number(process.env.PROPERTY_RUNS ?? Math.ceil(numRuns / (runsAt('slow') ? 1 : runsAt('ci') ? 2 : 4)));
  return fc.assert(fc.asyncProperty(...arbitrariesAndCheck), { seed: 20_260_101, numRuns: runs, endOnFailure: true });
}
