// What is reported about one file of an install or a removal.
import { createPatch } from 'diff';
import type { ErrorDetail } from '../protocol/errors.ts';
import { maskSecrets } from '../protocol/secrets/mask.ts';
import type { Edit } from './edits.ts';
import type { Host, Part } from './host.ts';
import { type FileChange, isChange, isUtf16, textOf } from './planner.ts';

export interface FileOutcome {
  path: string;
  parts: Part[];
  action: 'create' | 'update' | 'delete' | 'unchanged' | 'failed';
  /** In a dry run. */
  diff?: string;
  note?: string;
  /** What the user grants by this change. */
  consent?: string;
  error?: ErrorDetail;
}

export function outcomeOf(
  host: Host,
  change: FileChange,
  edits: Edit[],
  { direction, dryRun }: { direction: 'install' | 'remove'; dryRun?: boolean },
): Omit<FileOutcome, 'path' | 'parts'> {
  if (!isChange(change)) return { action: 'unchanged' };
  const { file, before, after } = change;
  const text = textOf(before, file);
  const applied = direction === 'install' ? edits : [];
  const notes = [
    isUtf16(before) && `It was UTF-16 and becomes UTF-8; the original is ${file}.bak.`,
    direction === 'remove' && edits.some((edit) => edit.movesOthers?.(text)) && host.afterRemoval,
    ...applied.map((edit) => edit.note?.(text)),
  ];
  return {
    action: !before ? 'create' : after ? 'update' : 'delete',
    note: notes.filter(Boolean).join(' ') || undefined,
    consent: applied.find((edit) => edit.consent && edit.apply(text) !== text)?.consent,
    diff: dryRun ? diffOf(change) : undefined,
  };
}

/** Masked, since the lines around a change may hold other servers' tokens. */
function diffOf({ file, before, after }: FileChange): string {
  const patch = createPatch(file, textOf(before, file), textOf(after, file), undefined, undefined, { context: 2 });
  return maskSecrets(patch.slice(patch.indexOf('--- ')));
}
