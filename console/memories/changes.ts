// Changes to memories, each reported with a way to take it back.
import { useEffect } from 'preact/hooks';
import type { RefFailure, SavedMemory } from '../../src/protocol/memories.ts';
import type { MemoryChange } from '../../src/protocol/tending.ts';
import { call, HubError } from '../api.ts';
import { hubNotes } from '../chinese/memories.ts';
import { type Phrase, t } from '../language.ts';
import { toast } from '../ui/messages.tsx';

export const ORIGIN = 'console';
const CHANGE_EVENT = 'memories';
/** If the hub goes away, the batches before that can still be undone. */
const BATCH = 100;

/** An undo outlives the page that offered it, so whichever page is open hears of a change. */
export function announceChange(): void {
  dispatchEvent(new Event(CHANGE_EVENT));
}

export function useReloadOnChange(...loads: { reload(): void }[]): void {
  useEffect(() => {
    const reload = (): void => loads.forEach((load) => load.reload());
    addEventListener(CHANGE_EVENT, reload);
    return () => removeEventListener(CHANGE_EVENT, reload);
  }, []);
}

/** What the hub has to say of a save follows the message. */
export function withNotes(message: string, { notes = [] }: Pick<SavedMemory, 'notes'>): string {
  return [message, ...notes.map((note) => (Object.hasOwn(hubNotes, note) ? t(note as Phrase) : note))].join(' ');
}

async function send(
  changes: MemoryChange[],
  together: boolean,
): Promise<{ undo: MemoryChange[]; failures: RefFailure[] }> {
  const [undo, failures]: [MemoryChange[], RefFailure[]] = [[], []];
  for (let done = 0; done < changes.length; done += BATCH) {
    try {
      const reply = await call('changeMemories', {
        changes: changes.slice(done, done + BATCH),
        together,
        origin: ORIGIN,
      });
      undo.unshift(...reply.undo);
      failures.push(...reply.failures);
    } catch (error) {
      const { code, message, hint } = error as HubError;
      failures.push(...changes.slice(done).map(({ id }) => ({ ref: id, code, message, hint })));
      break;
    }
  }
  announceChange();
  return { undo, failures };
}

function undoing(changes: MemoryChange[], together: boolean): (() => Promise<void>) | undefined {
  if (changes.length === 0) return undefined;
  return async () => {
    const { failures } = await send(changes, together);
    const [first] = failures;
    if (!first) return;
    const message = t('{count} of {total} could not be undone. {reason}', {
      count: failures.length,
      total: changes.length,
      reason: new HubError(first).message,
    });
    // The button stays for what is left, in case the hub was only away.
    const left = changes.filter(({ id }) => failures.some(({ ref }) => ref === id));
    toast(new Error(message), { undo: first.code === 'server_unreachable' ? undoing(left, together) : undefined });
  };
}

/** Makes all of the changes, or throws. */
export async function changeTogether(message: string, ...changes: MemoryChange[]): Promise<void> {
  const { undo, failures } = await send(changes, true);
  if (failures[0]) throw new HubError(failures[0]);
  toast(message, { undo: undoing(undo, true) });
}

/** Makes those that it can, and returns the rest. */
export async function changeEach(done: Phrase, changes: MemoryChange[]): Promise<RefFailure[]> {
  // From the last, and the undo too, so that a list by time keeps its order.
  const { undo, failures } = await send(changes.toReversed(), false);
  const unchanged = changes.length - undo.length - failures.length;
  const sentences = [
    undo.length > 0 && t(done, { count: undo.length }),
    unchanged > 0 && t('{count} needed no change.', { count: unchanged }),
    failures.length > 0 && t('{count} failed.', { count: failures.length }),
  ];
  toast(sentences.filter(Boolean).join(' '), { undo: undoing(undo.toReversed(), false) });
  return failures.toReversed();
}
