// For .ci/run-slow.
import usual, { patient, reading } from './vitest.config.ts';

export default {
  ...reading(),
  test: { ...patient, ...usual.test, projects: undefined, include: ['test/slow/*.slow.ts'] },
};
