import { readFileSync, rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { expectSound } from '../support/kills.ts';
import { describeOnBothDrivers, testFrom } from '../support/programs.ts';
import { eventually, newUser, ROOT, usersFiles, write } from '../support/user.ts';

const fixture = (name) => readFileSync(join(ROOT, 'test/fixtures/stores', name));

/** Kills the command at its nth change to a file in these folders. False if it was done by then. */
async function killAtChange(user, args, folders, changes) {
  const child = user.start([...user.command, ...args]);
  const watchers = folders.map((folder) => watch(folder, () => --changes === 0 && child.kill('SIGKILL')));
  const isServing = new Promise((resolve) => child.stdout.on('data', (text) => text.includes(' serves ') && resolve()));
  await Promise.race([child.done, isServing]);
  for (const watcher of watchers) watcher.close();
  child.kill('SIGKILL');
  const { code, stdout } = await child.done;
  return code === null && !stdout.includes(' serves ');
}

describeOnBothDrivers('a kill', (options) => {
  testFrom('ci', 'at any point of a migration leaves a store that opens whole', async () => {
    const user = newUser(options);
    let kills = 0;
    for (let changes = 2, wasKilled = true; wasKilled; changes = Math.ceil(changes * 1.5)) {
      rmSync(user.store, { recursive: true, force: true });
      write(join(user.store, 'hub.db'), gunzipSync(fixture('format-1.db.gz')));
      write(join(user.store, 'backups/other'), '');
      wasKilled = await killAtChange(
        user,
        ['serve', '--port', '0'],
        [user.store, join(user.store, 'backups')],
        changes,
      );
      kills += wasKilled;
      expect((await user.run(['export'])).stdout, `change ${changes}`).toBe(fixture('format-1.jsonl').toString());
      await user.json(['hub', 'stop']);
    }
    expect(kills).toBeGreaterThan(2);
  });

  testFrom(
    'slow',
    'of the hub, and then of the command, in an import: running it again gives each row once',
    async () => {
      const user = newUser({ ...options, spawn: true });
      const ROWS = 6000;
      for (const victim of ['hub', 'command']) {
        const rows = Array.from(
          { length: ROWS },
          (_, n) => `{"title": "title ${n % 7}", "text": "${victim} row ${n}"}`,
        );
        const file = write(join(user.tmp, 'rows.jsonl'), rows.join('\n'));
        const { pid, call } = await user.api();
        const count = async () => (await call('GET', '/overview')).memories;
        const [before, importing] = [await count(), user.start([...user.command, 'import', file])];
        await eventually(async () => expect(await count()).toBeGreaterThan(before));
        if (victim === 'hub') process.kill(pid, 'SIGKILL');
        else importing.kill('SIGKILL');
        const { code, stderr } = await importing.done;
        if (code === 1) expect(stderr).toContain('Run the import again');
        expect(await user.json(['import', file])).toMatchObject({ updated: 0, failed: 0 });
        expect((await user.json(['stats'])).total_nodes).toBe(before + ROWS);
      }
      await expectSound(user);
    },
  );
});

testFrom(
  'slow',
  "a kill at any point of `install` leaves the user's files whole, and they can still be put back to the byte",
  async () => {
    const user = newUser();
    await user.json(['self', 'install']);
    user.write('.claude/settings.json', '{\n\t"model": "mine"\n}\n');
    user.write('.codex/config.toml', '# mine\nmodel = "mine"\n');
    const before = usersFiles(user);
    const install = ['install', '--agent', 'claude,codex', '--yes'];
    let kills = 0;
    for (let changes = 1, wasKilled = true; wasKilled; changes += 4) {
      wasKilled = await killAtChange(user, install, ['.claude', '.codex'].map(user.path), changes);
      kills += wasKilled;
      expect(user.readJson('.claude/settings.json').model).toBe('mine');
      expect(user.read('.codex/config.toml')).toContain('# mine\nmodel = "mine"\n');
      await user.json(install);
      await user.json(['uninstall', '--yes']);
      // A kill may leave the copy that was about to replace a file.
      const files = Object.entries(usersFiles(user)).filter(([name]) => !/\.\d+$/.test(name));
      expect(Object.fromEntries(files), `change ${changes}`).toEqual(before);
    }
    expect(kills).toBeGreaterThan(2);
  },
);
