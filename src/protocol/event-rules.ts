// Rules that act on a hook's event after it was answered: a webhook, or a follow-up task.
import * as z from 'zod';
import { Name, Place, Scope } from './fields.ts';
import { EventType } from './hook-events.ts';
import { Rule, RuleDraft } from './rules.ts';
import { TaskPrompt, TimeLimit } from './tasks.ts';

export const EventRuleDraft = Place.extend({
  on: EventType,
  pattern: RuleDraft.shape.pattern
    .optional()
    .describe('For pre_exec and post_exec: only commands that match this glob'),
  notify: z
    .url({ protocol: /^https?$/, error: 'must be an address such as https://example.com/hook' })
    .max(2000)
    .optional()
    .describe('Send a signed POST here (admin)'),
  task: TaskPrompt.optional().describe("Or run a task with this prompt, in the event's folder"),
  agent: Name.optional().describe("The task's agent; by default the event's"),
  timeout_s: TimeLimit.optional(),
  reason: RuleDraft.shape.reason.optional().describe('A note on what it is for'),
  scope: Scope.optional(),
  replace: RuleDraft.shape.replace,
});

export const EventRule = Rule.extend({
  action: z.enum(['notify', 'task']),
  on: EventType,
  notify: z.string().nullable().describe('The address, without what may be secret in it'),
  task: z.string().nullable(),
  agent: z.string().nullable(),
  timeout_s: z.int().nullable(),
});
export type EventRule = z.infer<typeof EventRule>;

export const NewEventRule = EventRule.extend({ secret: z.string().optional().describe('Signs webhooks; shown once') });
export type NewEventRule = z.infer<typeof NewEventRule>;

export const Delivery = z.object({
  id: z.string().describe('Sent as webhook-id, the same in every attempt'),
  rule_id: z.string(),
  on: EventType,
  notify: EventRule.shape.notify.describe("Its rule's address; null once the rule is removed"),
  status: z.enum(['pending', 'delivered', 'failed']),
  attempts: z.int(),
  error: z.string().nullable().describe('The error of the last attempt'),
  next_attempt_at: z.string().nullable(),
  created_at: z.string(),
});
export type Delivery = z.infer<typeof Delivery>;
