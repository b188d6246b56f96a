// The node link: the WebSocket between a Runtime and the hub ("gateway" to users). Either side ignores message types
// that it does not know.
import * as z from 'zod';
import { Machine, Name } from './fields.ts';
import { exceededJsonLimit } from './limits.ts';
import { Ending, OutputPiece, TaskDraft } from './tasks.ts';
import { validate } from './validate.ts';

export const NODE_LINK_PATH = '/api/runtime/gateway';
export const HEARTBEAT_MS = 15_000;
/** A side that hears nothing for this long treats the other as gone. */
export const SILENCE_MS = 3 * HEARTBEAT_MS;

/** Among the ids of knowledge bases that have changed, it stands for who may read what, and for the rules. */
export const ACCESS_CLOCK = '';

const NodeFacts = z.object({ node_key: Name, name: Name, platform: Name, version: Name });

/** A Runtime that gives no `machine` gets no tasks; `slots` is how many it takes at once. */
const Hello = NodeFacts.extend({
  type: z.literal('hello'),
  machine: Machine.optional(),
  slots: z.int().min(0).optional(),
  follows: z.boolean().optional().describe('It wants to be told of changes to the knowledge bases that its user reads'),
});
export type Hello = z.infer<typeof Hello>;

/** The first report says that the task has begun. What was not acknowledged is sent again on the next connection. */
const TaskReport = z.object({
  type: z.literal('task_report'),
  id: Name,
  output: z.array(OutputPiece).max(1000),
  ending: Ending.optional(),
});
export type TaskReport = z.infer<typeof TaskReport>;

export const NodeMessage = z.discriminatedUnion('type', [
  Hello,
  z.object({ type: z.literal('heartbeat') }),
  TaskReport,
  // It is stopping, and wants no more tasks.
  z.object({ type: z.literal('leaving') }),
]);
export type NodeMessage = z.infer<typeof NodeMessage>;

/** Repeated on each connection until the task has ended. `is_new`: the hub has had no report on it. */
const TaskOrder = TaskDraft.pick({ prompt: true, agent: true, cwd: true, timeout_s: true }).extend({
  type: z.literal('task'),
  id: z.uuid(),
  prompt: z.string(),
  is_new: z.boolean(),
  cancel: z.boolean(),
});
export type TaskOrder = z.infer<typeof TaskOrder>;

const TaskAck = z.object({ type: z.literal('task_ack'), id: Name, seq: z.int(), ended: z.boolean() });
export type TaskAck = z.infer<typeof TaskAck>;

export const HubMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('welcome'), session_id: z.string() }),
  z.object({ type: z.literal('heartbeat_ack') }),
  z.object({ type: z.literal('changed'), kbs: z.array(z.string()) }),
  TaskOrder,
  TaskAck,
]);
export type HubMessage = z.infer<typeof HubMessage>;

export function parseMessage<Schema extends z.ZodType>(schema: Schema, data: unknown): z.output<Schema> | undefined {
  try {
    const text = String(data);
    return exceededJsonLimit(text) ? undefined : validate(schema, JSON.parse(text));
  } catch {
    return undefined;
  }
}

export const RuntimeNode = NodeFacts.extend({
  id: z.string(),
  status: z.enum(['online', 'offline']),
  last_heartbeat_at: z.string(),
});
export type RuntimeNode = z.infer<typeof RuntimeNode>;

export const RuntimeSession = z.object({
  id: z.string(),
  node_key: z.string(),
  status: z.enum(['open', 'closed']),
  created_at: z.string(),
  last_heartbeat_at: z.string(),
  closed_at: z.string().nullable(),
});
export type RuntimeSession = z.infer<typeof RuntimeSession>;
