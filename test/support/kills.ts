import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { hubOf } from '../../src/system/store-files.ts';
import { eventually } from './user.ts';

const WRITERS = 8;

/** Waits for the end too: a command in the test's process is quick enough to find a dying process still holding its lock. */
export async function killProcess(pid) {
  process.kill(pid, 'SIGKILL');
  await eventually(() => expect(hasEnded(pid)).toBe(true));
}

function hasEnded(pid) {
  try {
    return /^State:\tZ.*^Threads:\t1$/ms.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return true;
  }
}

/** Kills the hub, again and again, while writers save and import. Then all that was acknowledged must be there. */
export async function killUnderLoad(user, kills) {
  const acknowledged = [];
  for (let round = 0; round < kills; round++) {
    await user.json(['hub', 'start']);
    const { url, key, pid } = await hubOf(user.store).find();
    const send = (path, body) =>
      fetch(`${url}/api${path}`, {
        method: 'POST',
        headers: { authorization: `Bearer ${key}` },
        body: JSON.stringify(body),
      }).catch(() => undefined);
    const enough = acknowledged.length + 1 + ((13 * round) % 60);
    const writers = Array.from({ length: WRITERS }, async (_, writer) => {
      for (let n = 0; n < 500; n++) {
        const rows = Array.from({ length: writer === 0 ? 20 : 1 }, (__, row) => ({
          text: `round${round}x${writer}x${n}x${row} ${'padding '.repeat((37 * n) % 200)}.`,
        }));
        const reply = await (writer === 0 ? send('/import', { rows }) : send('/memories', rows[0]));
        if (!reply) return;
        expect(reply.status).toBe(200);
        acknowledged.push(...rows.map(({ text }) => text));
      }
    });
    await eventually(() => expect(acknowledged.length).toBeGreaterThan(enough));
    await killProcess(pid);
    await Promise.all(writers);
  }
  const stored = new Set((await user.json(['export'])).map(({ text }) => text));
  expect(acknowledged.filter((text) => !stored.has(text))).toEqual([]);
  await expectSound(user);
  const [word] = acknowledged.at(-1).split(' ');
  expect((await user.json(['search', word])).results[0].snippet).toContain(word);
}

/** SQLite finds no damage, and the index agrees with the memories. */
export async function expectSound(user) {
  expect(await user.json(['request', 'GET', '/store/check'])).toMatchObject({ ok: true });
  expect(Object.entries(await user.json(['store', 'repair-edges'])).filter(([, count]) => count)).toEqual([]);
}
