// Imports Lark (Feishu) Minutes. Search results have no timestamps, so the position advances one time window at a time.
import { chunk } from 'es-toolkit';
import { messageOf } from '../../../protocol/errors.ts';
import { maskSecrets } from '../../../protocol/secrets/mask.ts';
import { DAY_MS } from '../../../system/time.ts';
import type { Connector, SyncRun } from '../connector.ts';
import { type Detail, fetchDetails, fetchMetadata, readTranscript, searchMinutes, signedInUser } from './api.ts';
import { documentOf, uriOf } from './document.ts';
import { LarkApiError } from './lark-cli.ts';
import { GIVE_UP_DAYS, Position, scheduleRetry, windowsAfter } from './position.ts';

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

  // Pending minutes are retried last, so that they cannot block the search from advancing.
  const pendingEntries = Object.entries(position.pending);
  const seen = new Set(pendingEntries.map(([token]) => token));
  for (const window of windowsAfter(position, now)) {
    const wanted: string[] = [];
    for (const token of await searchMinutes(window, { signal: run.signal })) {
      if (seen.has(token)) continue;
      seen.add(token);
      const source = uriOf(token);
      if (!TOKEN.test(token))
        run.report({ source, status: 'skipped', reason: 'lark-cli does not accept a token of this form.' });
      else if (run.hasLearned(token) && !position.rescanning) run.report({ source, status: 'unchanged' });
      else wanted.push(token);
    }
    await learnMinutes(run, position, wanted);
    position.synced_until = window.end;
    if (window.end === now) delete position.rescanning;
    await run.checkpoint(position);
  }

  const due: string[] = [];
  for (const [token, { retry_at, reason }] of pendingEntries) {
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
  const later = scheduleRetry(pending[token], run.settings.connector_minutes * 60_000, reason && maskSecrets(reason));
  if (later) pending[token] = later;
  else delete pending[token];
  if (!reason) return;
  if (later) run.report({ source, status: isFailure ? 'failed' : 'pending', reason });
  else
    run.report({
      source,
      status: 'skipped',
      reason: `Given up after ${GIVE_UP_DAYS} days; --full retries. ${reason}`,
    });
}

/** Many accounts never get summaries, so only a recent minute is expected to gain one. */
const SUMMARY_EXPECTED_MS = 2 * DAY_MS;

/** Why a minute must be fetched again. Without a reason, it is already stored, but Lark may still add a part. */
interface Unfinished {
  reason?: string;
  isFailure?: boolean;
}

async function learnMinute(run: SyncRun, detail: Detail | undefined): Promise<Unfinished | undefined> {
  if (!detail) return { reason: 'lark-cli left it out of its reply.' };
  if (detail.status === 'processing') return { reason: 'Lark is still processing it.' };
  if (detail.error) return { reason: `${detail.error} ${detail.hint}`.trim() };

  const { summary, todos, chapters, transcript_file } = detail.artifacts;
  const transcript = await readTranscript(transcript_file, run.workFolder).catch(messageOf);
  if (typeof transcript === 'string') return { reason: transcript, isFailure: true };
  const hasTranscript = transcript.text.trim() !== '';
  if (!hasTranscript && !summary.trim() && todos.length + chapters.length === 0)
    return { reason: 'It has no text yet.' };

  const metadata = await fetchMetadata(detail.minute_token, { signal: run.signal }).catch((error) => {
    if (error instanceof LarkApiError) return error;
    throw error;
  });
  if (metadata instanceof LarkApiError) return { reason: `${metadata.message} (${metadata.hint})` };

  const status = await run.learn(documentOf(detail, metadata, transcript));
  if (status === 'skipped') return undefined;
  if (detail.next_command) return { reason: 'Lark is still generating a part of it.' };
  const awaitsSummary = !summary && Date.now() - (metadata.create_time ?? 0) < SUMMARY_EXPECTED_MS;
  return status === 'failed' || !hasTranscript || awaitsSummary ? {} : undefined;
}
