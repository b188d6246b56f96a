import { test } from 'vitest';
import { killUnderLoad } from '../support/kills.ts';
import { describeOnBothDrivers } from '../support/programs.ts';
import { newUser } from '../support/user.ts';

describeOnBothDrivers('the store', (options) => {
  test(
    '200 kills under load lose no acknowledged write',
    () => killUnderLoad(newUser({ ...options, spawn: true }), 200),
    30 * 60_000,
  );
});
