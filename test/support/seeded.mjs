export const SEEDED_LIMIT = 2_147_483_647;

/** Park and Miller's generator: the same whole numbers, below `SEEDED_LIMIT`, in every run. */
export function seeded(state) {
  return () => (state = (state * 48_271) % SEEDED_LIMIT);
}
