// What a hook sends to the hub, and gets back.
import * as z from 'zod';
import { CaptureMode, Machine, Name, Nothing, Place } from './fields.ts';
import { LIMITS } from './limits.ts';
import { forAnyKey } from './route.ts';
import { RuleList } from './rules.ts';

export const Threshold = z
  .number()
  .min(0)
  .max(1)
  .describe("The probability that a memory needs, in place of the gate's own");

/** The events on which a rule can act. */
export const EventType = z.enum(['session_start', 'prompt', 'pre_exec', 'post_exec', 'stop', 'session_end']);

export const HookEvent = Place.extend({
  type: z.enum([...EventType.options, 'file', 'subagent_start']),
  agent: Name.optional(),
  session_id: Name.optional(),
  subagent: Name.optional().describe('Which subagent of the session this is from. Each has a context of its own'),
  cwd: z.string().optional(),
  source: Name.optional().describe('For session_start: startup, resume, clear or compact'),
  prompt: z.string().optional().describe("For subagent_start, the subagent's task"),
  last_message: z
    .string()
    .optional()
    .describe('For a prompt such as "yes, do it": the end of what the agent said before'),
  files: z.array(z.string()).max(LIMITS.eventFiles).optional().describe('For file: absolute paths, or ones from cwd'),
  access: z.enum(['read', 'edit']).optional().describe('For file'),
  command: z.string().optional(),
  error: z
    .string()
    .optional()
    .describe("For post_exec: the lines that name a failure's cause. They are searched, not stored"),
  exit_code: z.int().optional(),
  struggled: z
    .boolean()
    .optional()
    .describe('For post_exec: it passed after several failures, so ask the agent to save why'),
  output: z
    .string()
    .optional()
    .describe("For post_exec, a failed command's output; for stop, the agent's last message"),
  capture_mode: CaptureMode.optional().describe("In place of the caller's choice at the hub"),
  with_boot: z
    .enum(['once', 'after_compaction'])
    .optional()
    .describe('For prompt: add boot if the session lacks it, or only if it lost it'),
  missed: z
    .enum(['boot', 'recall'])
    .optional()
    .describe('For prompt: what an earlier reply held, which never reached the session'),
  log_prompt: z.boolean().optional().describe("false keeps the prompt's words out of the recall log"),
  threshold: Threshold.optional(),
  max_bytes: z.int().min(500).optional().describe('For boot, where the agent takes less than usual'),
  machine: Machine.optional(),
  task_id: Name.optional().describe('The task whose agent sent this; such an event starts no other'),
  transient: z
    .boolean()
    .optional()
    .describe('The agent will not keep this reply, so nothing counts as shown, and a tool call recalls nothing'),
});
export type HookEvent = z.infer<typeof HookEvent>;

export const HookReply = z.object({
  decision: z.enum(['allow', 'deny']),
  reason: z.string().optional(),
  context: z.string().optional(),
  notice: z.string().optional().describe('For the user, not the model'),
  recalled: z.string().optional().describe('One line that tells the user what was recalled. Never for the model'),
  rules_digest: z.string().optional().describe("Changes when the caller's rules do"),
});
export type HookReply = z.infer<typeof HookReply>;

// prettier-ignore
export const HOOK_ROUTES = {
  dispatch: forAnyKey('POST /agent-hooks/dispatch', "Answer an agent's event", HookEvent, HookReply),
  listRules: forAnyKey('GET /rules', "The caller's rules, in every scope", Nothing, RuleList),
};
