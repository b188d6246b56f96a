// Saves a memory, or queues it if the hub is down, and reports anything that was masked or left out.
import { describeError, type ErrorDetail, MemhubError } from '../protocol/errors.ts';
import { requireRepo } from '../protocol/fields.ts';
import type { Memory, SavedMemory, SimilarMemory } from '../protocol/memories.ts';
import { type RouteInput, ROUTES } from '../protocol/routes.ts';
import { validate } from '../protocol/validate.ts';
import { type HubClient, isPermanentFailure } from './hub-client.ts';
import { NO_CUES_NOTE } from './hub-version.ts';
import { readOutage } from './outage.ts';
import { drain, enqueue, newWriteId, rejectedWritesNote, type WriteInput, type WriteRoute } from './outbox.ts';
import { outgoing } from './outgoing.ts';
import { isHomeOrAbove } from './paths.ts';

const TIMEOUT_IN_OUTAGE_MS = 2000;

type Queued = Pick<WriteInput, 'text' | 'title' | 'tags' | 'cues' | 'files' | 'pinned' | 'uri' | 'scope'> & {
  status: 'queued';
  reason: ErrorDetail;
};
export type SaveResult = (SavedMemory | Queued) & { notes?: string[] };

/** A queued write keeps its id, so the hub does not apply it twice if only the reply was lost. */
export async function saveOrQueue(
  hub: HubClient,
  route: WriteRoute,
  draft: WriteInput,
  earlierNotes: string[] = [],
): Promise<SaveResult> {
  const given: WriteInput = validate(ROUTES[route].input, draft);
  const { input, notes: omissions } = outgoing(given, given.format);
  // The hub checks this too, but for a queued write its error would come too late.
  if (input.scope && input.scope !== 'global') requireRepo(input, `The scope "${input.scope}"`);
  const writeId = newWriteId();
  const timeoutMs = readOutage(hub.target) && TIMEOUT_IN_OUTAGE_MS;
  // Earlier writes go first, or they would later overwrite this one.
  const drained = await drain(hub, timeoutMs);

  function queue(reason: ErrorDetail): Queued {
    // Retrying later would fix neither of these.
    if (reason.code === 'auth_failed' || reason.code === 'sandboxed') throw MemhubError.from(reason);
    enqueue(hub.target, route, input, writeId);
    const { uri, title, text, tags, cues, files, pinned, scope } = input;
    return { status: 'queued', uri, title, text, tags, cues, files, pinned, scope, reason };
  }
  const saved = drained.error
    ? queue(drained.error)
    : await hub.call(route, input, { writeId, timeoutMs }).catch((error) => {
        if (isPermanentFailure(error)) throw error;
        return queue(describeError(error));
      });

  const overridden = 'overrides' in saved && saved.overrides;
  const notes = [
    ...earlierNotes,
    ...omissions,
    Boolean(input.cues?.length) && 'version' in saved && !saved.cues && NO_CUES_NOTE,
    overridden &&
      `Here it overrides the ${overridden} memory with this URI. To change that one, save with the scope ${overridden}.`,
    'repo' in saved &&
      saved.repo?.startsWith('folder:') &&
      isHomeOrAbove(saved.repo.slice('folder:'.length)) &&
      'No project is open, so only sessions in this very folder see it. For all projects, save with the scope global.',
    ...('similar' in saved ? (saved.similar ?? []).map(similarityNote) : []),
    ...('notes' in saved ? (saved.notes ?? []) : []),
    rejectedWritesNote(drained),
  ].filter((note) => typeof note === 'string');
  return notes.length > 0 ? { ...saved, notes: [...new Set(notes)] } : saved;
}

/** An edit is never queued, since the memory may change meanwhile. */
export async function saveEdit(
  hub: HubClient,
  { id, document_format }: Memory,
  edit: Omit<RouteInput<'editMemory'>, 'ref'>,
  earlierNotes: string[] = [],
): Promise<SavedMemory> {
  const { input, notes: omissions } = outgoing(
    validate(ROUTES.editMemory.input, { ...edit, ref: id }),
    document_format,
  );
  const saved = await hub.call('editMemory', input);
  const notes = [...earlierNotes, ...omissions, ...(saved.notes ?? [])];
  return notes.length > 0 ? { ...saved, notes } : saved;
}

function similarityNote({ relation, uri, title }: SimilarMemory): string {
  const likeness = relation === 'near_duplicate' ? 'It nearly repeats' : 'It seems to replace';
  return `${likeness} ${uri} ("${title}"). If both hold, run \`memhub restore ${uri}\`. To retire that one, save this again with --supersedes ${uri}`;
}
