// Writes that could not reach the hub wait here, one file each, in the order they were made.
import { renameSync, rmSync } from 'node:fs';
import { join } from 'pathe';
import { v7 as newId } from 'uuid';
import { describeError, type ErrorDetail, MemhubError } from '../protocol/errors.ts';
import type { SavedMemory } from '../protocol/memories.ts';
import { type RouteInput, ROUTES } from '../protocol/routes.ts';
import { maskSecrets } from '../protocol/secrets.ts';
import { validate } from '../protocol/validate.ts';
import { listFolder, makePrivateFolder, readState, writeState } from '../system/files.ts';
import { now } from '../system/time.ts';
import { type HubClient, isRefusal } from './hub-client.ts';
import { PATHS } from './paths.ts';
import { hubNameOf, identityOf, type Target } from './target.ts';

export const REJECTED_FOLDER = join(PATHS.outbox, 'rejected');

type WriteRoute = 'saveMemory' | 'saveHandoff';
type WriteInput = RouteInput<'saveMemory'>;

interface Entry {
  id: string;
  route: WriteRoute;
  input: WriteInput;
  hub: string;
  identity: string;
  /** Lets the same user deliver it with a new key. */
  user_id?: string;
  queued_at: string;
}

export type Queued = Pick<WriteInput, 'text' | 'title' | 'tags' | 'uri' | 'scope'> & {
  status: 'queued';
  reason: ErrorDetail;
};

export interface DrainResult {
  sent: number;
  /** Refused by the hub, and moved to `REJECTED_FOLDER`. */
  failed: number;
  remaining: number;
  /** Meant for another hub or user. */
  skipped: number;
  error?: ErrorDetail;
}

/** Saves now, or else later. A queued write keeps its id, so one that did land unacknowledged is not applied again. */
export async function saveOrQueue(hub: HubClient, route: WriteRoute, draft: WriteInput): Promise<SavedMemory | Queued> {
  const input = masked(validate(ROUTES[route].input, draft));
  const id = newId();
  // Earlier writes go first, or they would later overwrite this one.
  let reason = (await drain(hub)).error;
  try {
    if (!reason) return await hub.call(route, input, { writeId: id });
  } catch (error) {
    if (isRefusal(error)) throw error;
    reason = describeError(error);
  }
  // Waiting mends neither of these.
  if (reason.code === 'auth_failed' || reason.code === 'sandboxed')
    throw new MemhubError(reason.code, reason.message, reason.hint);

  const { target } = hub;
  const entry: Entry = {
    id,
    route,
    input,
    hub: hubNameOf(target),
    identity: identityOf(target),
    user_id: target.key?.userId,
    queued_at: now(),
  };
  writeState(join(PATHS.outbox, `${id}.json`), entry);
  const { text, title, tags, uri, scope } = input;
  return { status: 'queued', uri, title, text, tags, scope, reason };
}

export function waitingWrites(): string[] {
  return listFolder(PATHS.outbox)
    .filter((name) => name.endsWith('.json'))
    .toSorted();
}

export async function drain(hub: HubClient): Promise<DrainResult> {
  const result: DrainResult = { sent: 0, failed: 0, remaining: 0, skipped: 0 };
  for (const name of waitingWrites()) {
    const entry = readState<Entry>(join(PATHS.outbox, name));
    if (!entry) result.failed += Number(setAside(name));
    else if (!isMeantFor(entry, hub.target)) result.skipped++;
    else if (result.error) result.remaining++;
    else {
      try {
        await hub.call(entry.route, entry.input, { writeId: entry.id });
        rmSync(join(PATHS.outbox, name), { force: true });
        result.sent++;
      } catch (error) {
        if (isRefusal(error)) result.failed += Number(setAside(name));
        else Object.assign(result, { remaining: 1, error: describeError(error) });
      }
    }
  }
  return result;
}

function isMeantFor(entry: Entry, target: Target): boolean {
  const isSameUser = entry.user_id !== undefined && entry.user_id === target.key?.userId;
  return entry.identity === identityOf(target) || (entry.hub === hubNameOf(target) && isSameUser);
}

/** False if another process dealt with the file first. */
function setAside(name: string): boolean {
  if (!waitingWrites().includes(name)) return false;
  makePrivateFolder(REJECTED_FOLDER);
  renameSync(join(PATHS.outbox, name), join(REJECTED_FOLDER, name));
  return true;
}

function masked(input: WriteInput): WriteInput {
  const { text, title, tags, uri, origin } = input;
  const mask = (value: string | undefined): string | undefined => value && maskSecrets(value);
  return {
    ...input,
    text: maskSecrets(text),
    title: mask(title),
    uri: mask(uri),
    origin: mask(origin),
    tags: tags?.map(maskSecrets),
  };
}
