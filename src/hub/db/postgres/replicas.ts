import { randomUUID } from 'node:crypto';
import pg, { type ClientConfig } from 'pg';
import type { Replicas } from '../database.ts';
import type { LockingDriver } from './driver.ts';
import { LOCK_SPACE } from './write-locks.ts';

const CHANNEL = 'memhub';
const RECONNECT_MS = 1000;

export function replicasOf(driver: LockingDriver, config: ClientConfig): Replicas {
  const { pool } = driver;
  const own = `${randomUUID()} `;
  return {
    notify(message) {
      // A lost message only causes a delay: nodes ask again at each heartbeat, and long polls when they time out.
      pool.query('select pg_notify($1, $2)', [CHANNEL, own + message]).catch(() => {});
    },

    listen(onMessage, onConnect, until) {
      let client: pg.Client;
      function connect(): void {
        if (until.aborted) return;
        const current = (client = new pg.Client(config));
        const drop = (): void => void current.end().catch(() => {});
        current.on(
          'notification',
          ({ payload = own }) => payload.startsWith(own) || onMessage(payload.slice(own.length)),
        );
        current.on('error', drop).once('end', () => setTimeout(connect, RECONNECT_MS).unref());
        current
          .connect()
          .then(() => current.query(`listen ${CHANNEL}`))
          .then(onConnect, drop);
      }
      connect();
      until.addEventListener('abort', () => void client.end().catch(() => {}));
    },

    async withLock(job, work) {
      const client = await driver.watch(pool.connect());
      const lock = [LOCK_SPACE, job];
      try {
        const { rows } = await driver.watch(client.query('select pg_try_advisory_lock($1, hashtext($2)) as got', lock));
        if (rows[0].got) await work();
        return rows[0].got as boolean;
      } finally {
        const unlocked = await client.query('select pg_advisory_unlock_all()').catch(() => undefined);
        client.release(!unlocked);
      }
    },
  };
}
