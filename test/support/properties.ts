import fc from 'fast-check';

/** Seeded, so that a failure repeats. */
export function holds(...arbitrariesAndCheck) {
  fc.assert(fc.property(...arbitrariesAndCheck), {
    seed: 20_260_101,
    numRuns: Number(process.env.PROPERTY_RUNS ?? 300),
  });
}

/** Text joined from these pieces. */
export const textOf = (pieces, maxLength = 30) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((parts) => parts.join(''));

/** For a check that starts processes: few runs, and no shrinking. */
export function holdsSlowly(numRuns, ...arbitrariesAndCheck) {
  const runs = Number(process.env.PROPERTY_RUNS ?? numRuns);
  return fc.assert(fc.asyncProperty(...arbitrariesAndCheck), { seed: 20_260_101, numRuns: runs, endOnFailure: true });
}
