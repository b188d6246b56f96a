// The queue of webhooks. Each is delivered at least once, and signed as Standard Webhooks describes.
import { createHmac } from 'node:crypto';
import { keyBy } from 'es-toolkit';
import { errnoOf, messageOf } from '../../protocol/errors.ts';
import type { Delivery, EventRule } from '../../protocol/event-rules.ts';
import type { Page, Paging } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { HookEvent } from '../../protocol/hook-events.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { clipMiddle } from '../../protocol/text.ts';
import { VERSION } from '../../protocol/version.ts';
import { DAY_MS, now, timeIn } from '../../system/time.ts';
import { send } from '../../system/transport.ts';
import { type Actor, newRow, transact } from '../accounts/actor.ts';
import { mapPage, newestFirst } from '../db/paging.ts';
import type { Db, Row } from '../db/tables.ts';
import { asPlainText, chatServiceAt, refusalOf } from './chat-services.ts';
import { previewOf, SECRET_PREFIX } from './event-rules.ts';

/** After each failure in turn; about a day in all. */
const RETRY_SECONDS = [1, 5, 30, 120, 600, 1800, 3600, 10_800, 21_600, 43_200];
const ATTEMPT_MS = 10_000;
/** An attempt that has no outcome by then died with its hub. */
const LEASE_MS = ATTEMPT_MS + 2000;
const AT_ONCE = 20;
const GONE = 410;
const COMMAND_CHARS = 2000;
const EVENT_DESCRIPTIONS: Record<EventRule['on'], string> = {
  session_start: 'started a session',
  prompt: 'got a prompt',
  pre_exec: 'asked to run a command',
  post_exec: 'ran a command',
  stop: 'finished a turn',
  session_end: 'ended a session',
};

type Due = Pick<Row<'deliveries'>, 'id' | 'attempts' | 'body'> & Pick<Row<'event_rules'>, 'url' | 'secret'>;

export async function queueDelivery(actor: Actor, rule: EventRule, event: HookEvent): Promise<void> {
  const body = JSON.stringify(notificationOf(event, rule, actor.user.name));
  await transact(actor, (tx) =>
    tx.db
      .insertInto('deliveries')
      .values({ ...newRow(tx), rule_id: rule.id, status: 'pending', attempts: 0, next_attempt_at: now(), body })
      .execute(),
  );
}

export async function listDeliveries({ db, user }: Actor, paging: Paging): Promise<Page<Delivery>> {
  const deliveries = db
    .selectFrom('deliveries')
    .select(['id', 'rule_id', 'status', 'attempts', 'error', 'next_attempt_at', 'created_at'])
    .where('owner_id', '=', user.id);
  const page = await newestFirst(deliveries, 'created_at', paging);
  const rules = await db
    .selectFrom('event_rules')
    .select(['id', 'event', 'url'])
    .where('owner_id', '=', user.id)
    .execute();
  const byId = keyBy(rules, ({ id }) => id);
  return mapPage(page, (delivery) => {
    const { event, url } = byId[delivery.rule_id]!;
    return { ...delivery, on: event, notify: url && previewOf(url) };
  });
}

/** Returns how long it is until the next one is due. */
export async function deliverDue(db: Db, stopping: AbortSignal): Promise<{ againInMs: number }> {
  const pending = db.selectFrom('deliveries').where('next_attempt_at', 'is not', null).orderBy('next_attempt_at');
  const due = await pending
    .innerJoin('event_rules', 'event_rules.id', 'rule_id')
    .select(['deliveries.id', 'attempts', 'body', 'url', 'secret'])
    // One that is due later than the longest retry delay was queued before the clock was set back.
    .where((where) => where('next_attempt_at', '<=', now()).or('next_attempt_at', '>', timeIn(DAY_MS)))
    .limit(AT_ONCE)
    .execute();
  await Promise.all(due.map((delivery) => attempt(db, delivery, stopping)));
  const next = (await pending.select('next_attempt_at').limit(1).executeTakeFirst())?.next_attempt_at;
  return { againInMs: next ? Date.parse(next) - Date.now() : Infinity };
}

async function attempt(db: Db, delivery: Due, stopping: AbortSignal): Promise<void> {
  const { id, attempts } = delivery;
  const row = db.updateTable('deliveries').where((where) => where.and({ id, status: 'pending' }));
  const leased = await row
    .set({ attempts: attempts + 1, next_attempt_at: timeIn(LEASE_MS) })
    .where('attempts', '=', attempts)
    .returning('id')
    .executeTakeFirst();
  if (!leased) return;

  const { error, status } = await post(delivery, stopping);
  const retrySeconds = error && status !== GONE ? RETRY_SECONDS[attempts] : undefined;
  const outcome = retrySeconds
    ? { next_attempt_at: timeIn(retrySeconds * 1000) }
    : ({ status: error ? 'failed' : 'delivered', next_attempt_at: null, body: '' } as const);
  await row.set({ ...outcome, error: error ?? null }).execute();
}

async function post(
  { id, body: stored, url: address, secret }: Due,
  stopping: AbortSignal,
): Promise<{ status?: number; error?: string }> {
  // It was queued just as its rule was removed.
  if (!address) return { status: GONE, error: 'Its rule was removed.' };
  const url = new URL(address);
  const service = chatServiceAt(url);
  const notification: { text: string } = JSON.parse(stored);
  // The name also gives a bot that demands a keyword one to look for.
  const body = service ? JSON.stringify(service.bodyOf(`memhub: ${notification.text}`, notification)) : stored;
  for (const [name, value] of Object.entries(service?.query ?? {})) url.searchParams.set(name, value);
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret!.slice(SECRET_PREFIX.length), 'base64');
  const headers = {
    'content-type': 'application/json',
    'user-agent': `memhub/${VERSION}`,
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`,
  };
  const timeUp = AbortSignal.timeout(ATTEMPT_MS);
  try {
    const signal = AbortSignal.any([timeUp, stopping]);
    const { status, bytes } = await send(url, { method: 'POST', headers, body, signal });
    if (service) return { status, error: refusalOf(service, status, bytes.toString()) };
    return { status, error: status >= 200 && status < 300 ? undefined : `HTTP ${status}` };
  } catch (error) {
    const cause = timeUp.aborted ? `No answer within ${ATTEMPT_MS / 1000} s` : messageOf(error) || errnoOf(error);
    return { error: cause || 'The connection failed' };
  }
}

/** A webhook's body. Prompts and output are private to their user, and are left out. */
function notificationOf(event: HookEvent, rule: EventRule, user: string): object {
  const { type, agent, session_id, cwd, project, repo, branch, command, exit_code, task_id } = event;
  const masked = command && clipMiddle(maskSecrets(clipMiddle(command, LIMITS.eventChars)), COMMAND_CHARS);
  // Services that imitate Slack show `text`.
  const text = asPlainText(
    `${agent ?? 'An agent'} ${EVENT_DESCRIPTIONS[type as EventRule['on']]}${project ? ` in ${project}` : ''}.`,
  );
  return {
    type,
    timestamp: now(),
    text,
    data: {
      rule_id: rule.id,
      user,
      agent,
      session_id,
      task_id,
      cwd,
      project,
      repo,
      branch,
      command: masked,
      exit_code,
    },
  };
}
