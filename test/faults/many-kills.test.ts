import { killUnderLoad } from '../support/kills.ts';
import { describeOnBothDrivers, testFrom } from '../support/programs.ts';
import { newUser } from '../support/user.ts';

describeOnBothDrivers('the store', (options) => {
  testFrom('slow', '200 kills under load lose no acknowledged write', { timeout: 30 * 60_000 }, () =>
    killUnderLoad(newUser({ ...options, spawn: true }), 200),
  );
});
