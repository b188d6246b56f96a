// A hub built in the test's process, on a real database, and called without a socket.
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { createHub } from '../../src/hub/create-hub.ts';
import { parseAddress } from '../../src/hub/db/postgres/address.ts';
import { openPostgres } from '../../src/hub/db/postgres/postgres.ts';
import { openSqlite } from '../../src/hub/db/sqlite/sqlite.ts';
import { valueOf } from './serving.ts';
import { newUser } from './user.ts';

const DEFAULT_SETTINGS = { model_extraction: 'notes', model_timeout_ms: 10_000 };

/** For the length of the current test. Calls are made as the hub's first admin, who is also `actor`. */
export async function newHub(settings, { databaseUrl } = {}) {
  const { tmp, database: own } = newUser();
  const postgres = databaseUrl ? { url: databaseUrl } : own;
  const problems = [];
  const log = (message) => problems.push(message);
  const database = await (postgres
    ? openPostgres(parseAddress(postgres.url), tmp, log)
    : openSqlite(join(tmp, 'hub.db'), 'auto'));
  const hub = await createHub(database, {
    exposure: { reach: 'loopback' },
    program: () => new Uint8Array(),
    retention: { promptDays: 30, auditDays: 30, observationDays: 30 },
    settings: async () => ({ ...DEFAULT_SETTINGS, ...settings }),
    log,
  });
  onTestFinished(async () => {
    await hub.close();
    await database.db.destroy();
    expect(problems).toEqual([]);
  });

  const send = (method, path, body, headers) =>
    hub.fetch(
      new Request(`http://localhost/api${path}`, {
        method,
        headers: { host: 'localhost', authorization: `Bearer ${hub.ownerKey}`, ...headers },
        body: body && JSON.stringify(body),
      }),
    );
  const call = (...request) => valueOf(send(...request));
  const user = await database.db.selectFrom('users').selectAll().executeTakeFirstOrThrow();
  return {
    send,
    call,
    actor: { db: database.db, user, key: { id: 'test', name: 'test' } },
    save: (text, fields) => call('POST', '/memories', { text, ...fields }),
    find: async (query, fields) => (await call('POST', '/search', { query, ...fields })).results,
    dispatch: (event) => call('POST', '/agent-hooks/dispatch', { session_id: crypto.randomUUID(), ...event }),
  };
}
