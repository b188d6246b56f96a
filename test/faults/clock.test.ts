import { join } from 'node:path';
import { expect } from 'vitest';
import { DAY_MS } from '../../src/system/time.ts';
import { testFrom } from '../support/programs.ts';
import { answer, mockServer } from '../support/servers.ts';
import { serve } from '../support/serving.ts';
import { runSql } from '../support/stores.ts';
import { callerOf } from '../support/team.ts';
import { BUNDLE, eventually, newUser, write } from '../support/user.ts';

const YEARS = 3 * 365 * DAY_MS;
const SHIFTED_DATE = `const shift = () => Number(require('node:fs').readFileSync(__dirname + '/shift', 'utf8'));
globalThis.Date = class extends Date {
  constructor(...given) { super(...(given.length ? given : [Date.now()])); }
  static now() { return super.now() + shift(); }
};`;

/** The user's commands, and a hub that they serve, see the date shifted by whatever was last set. */
function userWithClock() {
  const user = newUser({ program: BUNDLE });
  user.command = [process.execPath, '--require', write(join(user.tmp, 'clock.cjs'), SHIFTED_DATE), BUNDLE];
  const setClock = (ms) => write(join(user.tmp, 'shift'), String(ms));
  setClock(0);
  return { user, setClock };
}

testFrom(
  'ci',
  'when the clock is set back, a later edit stays the later: in the outbox, and in another store',
  async () => {
    const { user, setClock } = userWithClock();
    const other = newUser();
    const copyOver = async () => other.json(['import', '-'], { input: (await user.run(['export'])).stdout });
    const save = (text) => user.json(['memorize', text, '--uri', 'note://port']);

    setClock(YEARS);
    const hub = await serve(user);
    await save('The port is 1.');
    await copyOver();
    setClock(0);
    await save('The port is 2.');
    expect(await copyOver()).toMatchObject({ updated: 1 });
    await hub.stop();

    runSql(user, "update meta set value = '99.0.0' where key = 'oldest_reader'");
    for (const [text, shift] of Object.entries({
      'The port is 3.': YEARS,
      'The port is 4.': 0,
      'The port is 5.': -YEARS,
    })) {
      setClock(shift);
      expect((await save(text)).status).toBe('queued');
    }
    runSql(user, "update meta set value = '0.1.0' where key = 'oldest_reader'");
    expect(await user.json(['get', 'note://port'])).toMatchObject({ text: 'The port is 5.', version: 5 });
  },
);

testFrom(
  'ci',
  'a start with a date years ahead loses no memory and no audit, and leaves no lockout or stuck webhook',
  async () => {
    const { user, setClock } = userWithClock();
    const receiver = await mockServer(answer(500));
    const first = await serve(user);
    const { uri } = await user.json(['memorize', 'staging DB is on port 6543']);
    await user.json(['rule', 'add', '--on', 'stop', '--notify', receiver.url]);
    const audit = (await user.json(['request', 'GET', '/activities'])).items;
    await first.stop();

    setClock(YEARS);
    const second = await serve(user);
    const signIn = ({ url }) => callerOf(url).status('POST', '/auth/session', { name: 'owner', password: 'wrong' });
    expect(await Promise.all(Array.from({ length: 11 }, () => signIn(second)))).toContain(429);
    await user.json(['hook', 'run', '--event', '{"type": "stop"}']);
    await eventually(() => expect(receiver.requests).not.toEqual([]));
    await second.stop();

    setClock(0);
    receiver.handle = answer(200);
    expect(await signIn(await serve(user))).toBe(401);
    await eventually(async () =>
      expect((await user.json(['request', 'GET', '/deliveries'])).items).toMatchObject([{ status: 'delivered' }]),
    );
    expect((await user.json(['request', 'GET', '/activities'])).items).toEqual(expect.arrayContaining(audit));
    expect((await user.json(['recall', 'which port is staging DB on?'])).injected).toEqual([uri]);
  },
);
