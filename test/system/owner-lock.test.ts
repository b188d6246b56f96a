import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { isHeld, tryLock } from '../../src/system/owner-lock.ts';
import { poll } from '../../src/system/time.ts';
import { newUser } from '../support/user.ts';

test.each(['short', 'long-'.repeat(30)])('contenders never own a folder at once (%s)', async (name) => {
  const folder = join(newUser().tmp, name);
  const owners = [];
  const contend = async () => {
    const lock = await poll(() => tryLock(folder), 60_000, 5);
    owners.push(lock);
    await sleep(3);
    expect([owners.length, await isHeld(folder, lock.token)]).toEqual([1, true]);
    owners.pop();
    lock.release();
    expect(await isHeld(folder, lock.token)).toBe(false);
  };
  await Promise.all(Array.from({ length: 12 }, contend));
});
