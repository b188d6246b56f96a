// A task is one headless run of an agent on one of the user's machines.
import * as z from 'zod';
import { Machine, Name, Paging } from './fields.ts';
import { LIMITS } from './limits.ts';

export const EndStatus = z.enum(['succeeded', 'failed', 'refused', 'cancelled', 'timed_out', 'lost']);
export const TaskStatus = z.enum(['queued', 'running', ...EndStatus.options]);
export type TaskStatus = z.infer<typeof TaskStatus>;

export const TaskPrompt = z.string().trim().min(1).max(LIMITS.taskPromptChars);
export const TimeLimit = z.int().min(1).max(LIMITS.taskSeconds).describe('In seconds');

export const TaskDraft = z.object({
  prompt: TaskPrompt,
  agent: Name.describe("codex, claude, hermes, or an adapter's name"),
  cwd: z.string().min(1).max(5000).describe('A path on the node: absolute, or under ~'),
  node: Name.optional().describe("A node's key, id or name; by default the caller's machine, else the only node"),
  machine: Machine.optional(),
  timeout_s: TimeLimit.default(30 * 60),
});
export type TaskDraft = z.output<typeof TaskDraft>;

export const Task = z.object({
  id: z.string(),
  status: TaskStatus,
  prompt: z.string(),
  agent: z.string(),
  cwd: z.string(),
  node_key: z.string(),
  timeout_s: z.int(),
  rule_id: z.string().nullable().describe('For a follow-up task: the rule that started it'),
  answer: z.string().nullable().describe("The agent's last message"),
  reason: z.string().nullable().describe('Why it did not succeed'),
  created_at: z.string(),
  started_at: z.string().nullable(),
  cancelled_at: z.string().nullable().describe('When it was asked to stop'),
  ended_at: z.string().nullable(),
});
export type Task = z.infer<typeof Task>;

export const Ending = z.object({ status: EndStatus, answer: z.string().optional(), reason: z.string().optional() });
export type Ending = z.infer<typeof Ending>;

export const OutputPiece = z.object({ seq: z.int().min(1).describe('Counts from 1, with no gaps'), text: z.string() });
export type OutputPiece = z.infer<typeof OutputPiece>;

export const SHORT_ID_CHARS = 8;
export const TaskRef = z.object({ id: Name.describe(`The task's id, or its last ${SHORT_ID_CHARS} characters`) });
export const ListTasks = Paging.extend({ status: TaskStatus.optional() });

export const ReadOutput = TaskRef.extend({
  after: z.int().min(0).default(0).describe('The last seq that the caller has'),
  wait_ms: z.int().min(0).max(30_000).default(0).describe('How long to wait, if there is nothing new'),
});
export const TaskOutput = z.object({
  task: Task,
  output: z.array(OutputPiece),
  complete: z.boolean().describe('The task has ended, and there is no more output'),
  node_name: z.string(),
  node_online: z.boolean(),
});
export type TaskOutput = z.infer<typeof TaskOutput>;
