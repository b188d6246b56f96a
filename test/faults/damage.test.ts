import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectSound } from '../support/kills.ts';
import { runsAt } from '../support/levels.ts';
import { describeOnBothDrivers, testFrom } from '../support/programs.ts';
import { serve } from '../support/serving.ts';
import { newUser, write } from '../support/user.ts';

const ROWS = Array.from({ length: 300 }, (_, n) => `{"text": "note ${n} ${'padding '.repeat(100)}"}`).join('\n');
const DAMAGES = {
  emptied: () => Buffer.alloc(0),
  'cut in half': (bytes) => bytes.subarray(0, bytes.length / 2),
  'overwritten at its start': (bytes) => bytes.fill('junk', 0, 200),
  'overwritten in the middle': (bytes) => bytes.fill('junk', bytes.length / 2, bytes.length / 2 + 40_000),
};

describeOnBothDrivers('a damaged database', { from: 'slow' }, (options) => {
  test('is found by doctor and kept, saves wait, and a backup restores it', async () => {
    const user = newUser(options);
    await user.json(['import', '-'], { input: ROWS });
    await user.json(['store', 'backup']);
    const whole = await user.json(['export']);

    for (const [name, damage] of Object.entries(DAMAGES).slice(runsAt('ci') ? 0 : -2)) {
      await user.json(['hub', 'stop']);
      const broken = damage(readFileSync(join(user.store, 'hub.db')));
      write(join(user.store, 'hub.db'), broken);
      const { checks } = await user.json(['doctor'], { code: 1 });
      expect(
        checks.find((check) => check.status === 'fail' && /hub|store/.test(check.name)),
        name,
      ).toMatchObject({
        message: expect.stringContaining('damaged'),
        fix: expect.stringContaining('memhub store restore'),
      });
      const isUnopened = name !== 'overwritten in the middle';
      if (isUnopened) expect((await user.json(['memorize', name])).status).toBe('queued');

      const { memories, set_aside } = await user.json(['store', 'restore', '--yes']);
      expect(memories).toBe(300);
      if (isUnopened) expect(readFileSync(join(set_aside, 'hub.db')).equals(broken), name).toBe(true);
      expect(await user.json(['export'])).toEqual(
        isUnopened ? [...whole, expect.objectContaining({ text: name })] : whole,
      );
    }
    await expectSound(user);
  });
});

testFrom(
  'ci',
  'a restore asks first, takes no bad backup and no served store, and what it replaced can be merged back',
  async () => {
    const user = newUser();
    await user.json(['import', '-'], { input: ROWS });
    expect((await user.error(['store', 'restore'])).message).toContain('holds no backup');
    const { path } = await user.json(['store', 'backup']);
    const { uri } = await user.json(['memorize', 'The zeppelin docks at noon']);
    const restore = (...words) => ['store', 'restore', ...words];

    await user.json(restore(), { code: 2 });
    expect(await user.json(restore('--dry-run'))).toMatchObject({ from: path, memories: 300 });
    const bad = write(join(user.tmp, 'bad.db'), DAMAGES['overwritten in the middle'](readFileSync(path)));
    expect((await user.error(restore(bad, '--yes'))).message).toBe(`${bad} is damaged, or is not a backup.`);
    await user.json(['hub', 'stop']);
    const { child } = await serve(user, [], { spawn: true });
    expect((await user.error(restore('--yes'))).code).toBe('store_in_use');
    expect(await user.uris('zeppelin')).toEqual([uri]);

    // The last save is then only in the log.
    await user.json(['memorize', 'The airship leaves at one']);
    child.kill('SIGKILL');
    await child.done;
    const { set_aside } = await user.json(restore(path, '--yes'));
    expect(await user.uris('zeppelin airship')).toEqual([]);
    expect(await user.json(['store', 'migrate', '--from', set_aside, '--to', user.store])).toMatchObject({
      created: 2,
      unchanged: 300,
    });
  },
);
