import { messageOf } from '../../protocol/errors.ts';
import type { EventRule } from '../../protocol/event-rules.ts';
import type { HookEvent } from '../../protocol/hook-events.ts';
import { appliesAt, matchingRules } from '../../protocol/rule-match.ts';
import { TaskDraft } from '../../protocol/tasks.ts';
import { validate } from '../../protocol/validate.ts';
import { type Actor, transact } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import type { Notifier } from '../db/notifier.ts';
import { ANY_COMMAND, listEventRules } from './event-rules.ts';
import { queueTask } from './tasks/queue.ts';
import { queueDelivery } from './webhooks.ts';

export interface EventRuleOptions {
  notifier: Notifier;
  onWebhookQueued(): void;
}

/** Queues the webhooks and follow-up tasks that the user's rules ask for on this event. */
export async function applyEventRules(
  actor: Actor,
  event: HookEvent,
  { notifier, onWebhookQueued }: EventRuleOptions,
): Promise<void> {
  if (event.type === 'file' || event.type === 'subagent_start') return;
  // It only brings the agent's last message. The turn's own stop event follows.
  if (event.type === 'stop' && event.source === 'message') return;
  const matches = (rule: EventRule): boolean =>
    rule.pattern === ANY_COMMAND
      ? appliesAt(rule, event)
      : matchingRules([rule], event.command ?? '', event).length > 0;
  for (const rule of (await listEventRules(actor, event.type)).filter(matches)) {
    if (rule.action === 'notify') await queueDelivery(actor, rule, event).then(onWebhookQueued);
    // A task's own events start no task, which could loop for ever.
    else if (!event.task_id)
      await followUp(actor, rule, event, notifier).catch((error) =>
        transact(actor, (tx) => audit(tx, 'task.skipped', rule.id, { reason: messageOf(error) })),
      );
  }
}

async function followUp(
  actor: Actor,
  rule: EventRule,
  { agent, cwd, machine }: HookEvent,
  notifier: Notifier,
): Promise<void> {
  const draft = { prompt: rule.task, agent: rule.agent ?? agent, cwd, machine, timeout_s: rule.timeout_s ?? undefined };
  await queueTask(actor, validate(TaskDraft, draft), notifier, rule.id);
}
