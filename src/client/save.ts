// Saves a memory, or queues it if the hub is down, and reports anything that was masked or left out.
import { CUES_CUT_NOTE, fitCues } from '../protocol/cues.ts';
import { describeError, type ErrorDetail, MemhubError } from '../protocol/errors.ts';
import { requireRepo } from '../protocol/fields.ts';
import { withoutInjectedText } from '../protocol/injected.ts';
import type { SavedMemory, SimilarMemory } from '../protocol/memories.ts';
import { allPrivateError, splitPrivate, withoutPrivateBlocks } from '../protocol/private-text.ts';
import { ROUTES } from '../protocol/routes.ts';
import { maskSecrets } from '../protocol/secrets/mask.ts';
import { validate } from '../protocol/validate.ts';
import { type HubClient, isPermanentFailure } from './hub-client.ts';
import { NO_CUES_NOTE } from './hub-version.ts';
import { readOutage } from './outage.ts';
import { drain, enqueue, newWriteId, rejectedWritesNote, type WriteInput, type WriteRoute } from './outbox.ts';
import { isHomeOrAbove } from './paths.ts';

export const MASKED_NOTE = 'Something that looked like a secret is stored as [REDACTED].';
const TIMEOUT_IN_OUTAGE_MS = 2000;

type Queued = Pick<WriteInput, 'text' | 'title' | 'tags' | 'cues' | 'uri' | 'scope'> & {
  status: 'queued';
  reason: ErrorDetail;
};
export type SaveResult = (SavedMemory | Queued) & { notes?: string[] };

/** A queued write keeps its id, so the hub does not apply it twice if only the reply was lost. */
export async function saveOrQueue(hub: HubClient, route: WriteRoute, draft: WriteInput): Promise<SaveResult> {
  const given = validate(ROUTES[route].input, draft);
  const shareable = withoutPrivate(given);
  const fitted = shareable.cues && fitCues(shareable.cues);
  const input = { ...masked(shareable), ...(fitted && { cues: fitted.cues }) };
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
    const { uri, title, text, tags, cues, scope } = input;
    return { status: 'queued', uri, title, text, tags, cues, scope, reason };
  }
  const saved = drained.error
    ? queue(drained.error)
    : await hub.call(route, input, { writeId, timeoutMs }).catch((error) => {
        if (isPermanentFailure(error)) throw error;
        return queue(describeError(error));
      });

  const overridden = 'overrides' in saved && saved.overrides;
  const notes = [
    input.text !== shareable.text && MASKED_NOTE,
    shareable.text !== given.text && 'The text marked <private> is left out.',
    withoutInjectedText(draft.text) !== draft.text && 'Text that memhub itself had injected is left out.',
    fitted?.isCut && CUES_CUT_NOTE,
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

function similarityNote({ relation, uri, title }: SimilarMemory): string {
  const likeness = relation === 'near_duplicate' ? 'It nearly repeats' : 'It seems to replace';
  return `${likeness} ${uri} ("${title}"). If both hold, run \`memhub restore ${uri}\`. To retire that one, save this again with --supersedes ${uri}`;
}

/** Before the text is queued or sent. */
function withoutPrivate(input: WriteInput): WriteInput {
  if (input.format === 'code') return input;
  const { kept, open } = splitPrivate(input.text);
  if (open && !input.format) {
    const hint = 'Close it with </private> or, to keep it as text, put it in backticks.';
    throw new MemhubError('invalid_input', 'The text has a <private> tag that is not closed. Nothing was saved.', hint);
  }
  if ((kept + open).trim() === '') throw allPrivateError();
  return { ...input, text: kept + open, title: input.title && withoutPrivateBlocks(input.title) };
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
