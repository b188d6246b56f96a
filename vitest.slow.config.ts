// For .ci/run-slow.
import usual from './vitest.config.ts';

export default { ...usual, test: { ...usual.test, include: ['test/slow/*.slow.ts'] } };
