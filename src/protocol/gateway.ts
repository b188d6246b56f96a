// The WebSocket between a Runtime and the hub. Either side ignores message types that it does not know.
import * as z from 'zod';
import { Name } from './fields.ts';

export const GATEWAY_PATH = '/api/runtime/gateway';
export const HEARTBEAT_MS = 15_000;
/** A side that hears nothing for this long treats the other as gone. */
export const SILENCE_MS = 3 * HEARTBEAT_MS;

const Hello = z.object({ type: z.literal('hello'), node_key: Name, name: Name, platform: Name, version: Name });
export type Hello = z.infer<typeof Hello>;

export const NodeMessage = z.discriminatedUnion('type', [Hello, z.object({ type: z.literal('heartbeat') })]);
export type NodeMessage = z.infer<typeof NodeMessage>;

export const HubMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('welcome'), session_id: z.string() }),
  z.object({ type: z.literal('heartbeat_ack') }),
]);
export type HubMessage = z.infer<typeof HubMessage>;

export function parseMessage<Schema extends z.ZodType>(schema: Schema, data: unknown): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(String(data)));
  } catch {
    return undefined;
  }
}

export const RuntimeNode = Hello.omit({ type: true }).extend({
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
