// Lark (Feishu) Minutes. A search gives no times, so the cursor moves a whole window at once.
import { chunk } from 'es-toolkit';
import { maskSecrets } from '../../../protocol/secrets/mask.ts';
import { DAY_MS } from '../../../system/time.ts';
import type { Connector, SyncRun } from '../connector.ts';
import { signedInUser } from './account.ts';
import { uriOf } from './document.ts';
import { fetchDetails } from './fetch.ts';
import { learnMinute, type Unfinished } from './learn-minute.ts';
import { PATIENCE_DAYS, Position, putOff, windowsAfter } from './position.ts';
import { searchMinutes } from './search.ts';

/** lark-cli takes 50, but fetches them one by one, and an interruption loses the batch. */
const BATCH_SIZE = 10;
/** lark-cli refuses a whole batch for one token of another form. */
const TOKEN = /^[a-z0-9]+$/;

export const connector: Connector = {
  reads: () => 'the Lark (Feishu) Minutes that you own or attended, through lark-cli',
  account: signedInUser,
  sync,
};

async function sync(run: SyncRun): Promise<void> {
  const now = Date.now();
  const position = Position.parse(run.position);
  const oldestWanted = now - run.settings.lark_history_days * DAY_MS;
  position.since ??= oldestWanted;
  if (run.full) {
    position.since = Math.min(position.since, oldestWanted);
    position.synced_until = undefined;
    position.rescanning = true;
  }

  // These have their turn last, so that none holds up the cursor.
  const owed = Object.entries(position.pending);
  const seen = new Set(owed.map(([token]) => token));
  for (const window of windowsAfter(position, now)) {
    const wanted: string[] = [];
    for (const token of await searchMinutes(window, { signal: run.signal })) {
      if (seen.has(token)) continue;
      seen.add(token);
      const source = uriOf(token);
      if (!TOKEN.test(token)) run.report({ source, status: 'skipped', reason: 'lark-cli takes no such token.' });
      else if (run.hasLearned(token) && !position.rescanning) run.report({ source, status: 'unchanged' });
      else wanted.push(token);
    }
    await learnMinutes(run, position, wanted);
    position.synced_until = window.end;
    if (window.end === now) delete position.rescanning;
    await run.checkpoint(position);
  }

  const due: string[] = [];
  for (const [token, { retry_at, reason }] of owed) {
    if (!run.isScheduled || retry_at <= now) due.push(token);
    else if (reason) run.report({ source: uriOf(token), status: 'pending', reason });
  }
  await learnMinutes(run, position, due);
}

async function learnMinutes(run: SyncRun, position: Position, tokens: string[]): Promise<void> {
  for (const batch of chunk(tokens, BATCH_SIZE)) {
    const details = await fetchDetails(batch, { signal: run.signal, cwd: run.workFolder });
    for (const token of batch) {
      const detail = details.find(({ minute_token }) => minute_token === token);
      const unfinished = await learnMinute(run, detail);
      if (unfinished) keepPending(run, position, token, unfinished);
      else delete position.pending[token];
    }
    await run.checkpoint(position);
  }
}

function keepPending(run: SyncRun, { pending }: Position, token: string, { reason, isFailure }: Unfinished): void {
  const source = uriOf(token);
  const later = putOff(pending[token], run.settings.connector_minutes * 60_000, reason && maskSecrets(reason));
  if (later) pending[token] = later;
  else delete pending[token];
  if (!reason) return;
  if (later) run.report({ source, status: isFailure ? 'failed' : 'pending', reason });
  else
    run.report({
      source,
      status: 'skipped',
      reason: `Given up after ${PATIENCE_DAYS} days; --full retries. ${reason}`,
    });
}
