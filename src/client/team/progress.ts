// How far each knowledge base is in step. The local hub keeps it, so that it is backed up and restored with the copies.
import * as z from 'zod';
import { now } from '../../system/time.ts';
import type { HubClient } from '../hub-client.ts';

const RECORD = { connector: 'team', account: 'team' };
const KEPT_NAMED = 20;

const Cursors = z.object({ local: z.string().optional(), hub: z.string().optional() });
export type Cursors = z.infer<typeof Cursors>;

const Progress = z.object({
  saved_at: z.string().optional(),
  /** The user's id on the team's hub. */
  user: z.string().optional(),
  /** The id of that hub's store. */
  store: z.string().optional(),
  /** By the id of the knowledge base here. */
  cursors: z.record(z.string(), Cursors).catch(() => ({})),
  /** The URIs of the latest memories that became private because the team's hub could not take them. */
  kept: z.array(z.string()).catch(() => []),
});

export type TeamProgress = z.infer<typeof Progress> & { synced_at?: string; error?: string };

export async function readProgress(local: HubClient): Promise<TeamProgress> {
  const { cursor = {}, synced_at, error } = (await local.call('listConnections', RECORD)).items[0] ?? {};
  return { ...Progress.parse(cursor), synced_at, error };
}

export async function saveProgress(local: HubClient, { synced_at, error, kept, ...rest }: TeamProgress): Promise<void> {
  const cursor = { ...rest, saved_at: now(), kept: kept.slice(-KEPT_NAMED) };
  await local.call('saveConnection', {
    ...RECORD,
    status: error ? 'failed' : 'ok',
    cursor,
    synced_at,
    error: error?.slice(0, 2000),
  });
}
