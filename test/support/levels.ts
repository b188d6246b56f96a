// How much a run covers. `npm test` is quick; .ci/run sets TEST_LEVEL=ci, and .ci/run-slow sets TEST_LEVEL=slow.
const LEVELS = ['quick', 'ci', 'slow'];

export const LEVEL = process.env.TEST_LEVEL || 'quick';
if (!LEVELS.includes(LEVEL)) throw new Error(`TEST_LEVEL is "${LEVEL}", and must be one of: ${LEVELS.join(', ')}.`);

/** Each level includes those before it. */
export const runsAt = (level) => LEVELS.indexOf(LEVEL) >= LEVELS.indexOf(level);
