import { test } from 'vitest';
import { killUnderLoad } from '../support/kills.ts';
import { describeFrom, describeOnBothDrivers } from '../support/programs.ts';
import { newUser } from '../support/user.ts';

describeFrom('slow', '200 kills under load', () => {
  describeOnBothDrivers('of the hub', (options) => {
    test('lose no acknowledged write', () => killUnderLoad(newUser({ ...options, spawn: true }), 200), 30 * 60_000);
  });
});
