// Unsaved input, kept across a reload, accidental navigation and an expired session.
import { useState } from 'preact/hooks';
import { call, hasCode } from '../api.ts';
import { useUser } from '../session.ts';
import { type Values, valuesOf } from '../ui/controls.tsx';

interface Draft<Base> {
  values?: Values;
  /** The version that the edit started from. */
  base?: Base;
  keep(form: HTMLFormElement): void;
  drop(): void;
}

const keyOf = (userId: string, name: string): string => `memhub.draft.${userId}.${name}`;

/** `name` is a memory's id, or starts with `new.`. The knowledge base is not kept: to share is chosen afresh. */
export function useDraft<Base>(name: string, base?: Base): Draft<Base> {
  const key = keyOf(useUser().id, name);
  const [kept] = useState(() => JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? { base });
  return {
    ...kept,
    keep(form) {
      sessionStorage.setItem(key, JSON.stringify({ base: kept.base, values: { ...valuesOf(form), kb: undefined } }));
    },
    drop: () => sessionStorage.removeItem(key),
  };
}

export function dropDraft(userId: string, memoryId: string): void {
  sessionStorage.removeItem(keyOf(userId, memoryId));
}

/** A memory may have been erased from anywhere, and its draft holds its text. */
export async function dropOrphanDrafts(userId: string): Promise<void> {
  const prefix = keyOf(userId, '');
  const names = Object.keys(sessionStorage).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
  for (const ref of names.filter((name) => !name.startsWith('new.')))
    await call('getMemory', { ref, history: true }).catch(
      (error) => hasCode(error, 'not_found') && dropDraft(userId, ref),
    );
}
