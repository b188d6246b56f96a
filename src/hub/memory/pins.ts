// A pinned note is in every boot of its scope. Pinning makes no new version.
import { MemhubError } from '../../protocol/errors.ts';
import { nowAfter } from '../../system/time.ts';
import type { Row } from '../db/tables.ts';

export type PinColumns = Pick<Row<'memories'>, 'pinned_at' | 'unpinned_at'>;

const NEVER_PINNED: PinColumns = { pinned_at: null, unpinned_at: null };

/** With `pinned` undefined, the pin stays as it was. */
export function pinColumns(pinned: boolean | undefined, { pinned_at, unpinned_at } = NEVER_PINNED): PinColumns {
  if (pinned === undefined || pinned === (pinned_at !== null)) return { pinned_at, unpinned_at };
  const time = nowAfter(pinned_at ?? unpinned_at);
  return { ...NEVER_PINNED, ...(pinned ? { pinned_at: time } : { unpinned_at: time }) };
}

/** A document follows its file, so whoever can edit that would write into every session. */
export function refusePinnedDocument({ uri, pinned_at, document_format }: Row<'memories'>): void {
  if (!pinned_at || !document_format) return;
  const hint = 'Save what every session needs as a note: memhub memorize --pin TEXT';
  throw new MemhubError('invalid_input', `${uri} cannot be both a document and pinned.`, hint);
}
