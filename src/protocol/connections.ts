// A connection is one connector's progress through one source. It is kept beside what it has stored.
import * as z from 'zod';
import { Name, Paging } from './fields.ts';

export const ConnectionDraft = z.object({
  connector: Name,
  account: Name.describe('Whose source it is: an account there, or a machine'),
  status: z.enum(['ok', 'failed']).describe('The outcome of the last sync'),
  cursor: z.record(z.string(), z.unknown()).describe("The connector's own record of its progress"),
  error: z.string().max(2000).optional(),
  synced_at: z.string().max(40).optional().describe('When a sync last finished'),
});
export type ConnectionDraft = z.infer<typeof ConnectionDraft>;

export const Connection = ConnectionDraft.extend({ id: z.string(), created_at: z.string(), updated_at: z.string() });
export type Connection = z.infer<typeof Connection>;

export const ListConnections = Paging.extend({ connector: Name.optional(), account: Name.optional() });
