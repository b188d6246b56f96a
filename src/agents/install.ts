// Installs into a host, or removes from it, file by file: one bad file stops nothing else.
import { createPatch } from 'diff';
import { describeError, type ErrorDetail } from '../protocol/errors.ts';
import { maskSecrets } from '../protocol/secrets/mask.ts';
import { recordChoice } from './chosen-parts.ts';
import type { Edit } from './edits.ts';
import { type Host, type Part, PARTS } from './host.ts';
import { THIS_MACHINE } from './machine.ts';
import { carryOut, type FileChange, isChange, isUtf16, planInstall, planRemoval, textOf } from './planner.ts';
import { resetVerification } from './verification.ts';

export interface FileOutcome {
  path: string;
  parts: Part[];
  action: 'create' | 'update' | 'delete' | 'unchanged' | 'failed';
  /** In a dry run. */
  diff?: string;
  note?: string;
  error?: ErrorDetail;
}

export interface HostOutcome {
  agent: string;
  status: 'installed' | 'removed' | 'planned' | 'unchanged' | 'skipped' | 'failed';
  files: FileOutcome[];
  error?: ErrorDetail;
}

export function changeHost(
  host: Host,
  direction: 'install' | 'remove',
  parts: readonly Part[],
  dryRun: boolean,
): HostOutcome {
  let edits: Partial<Record<Part, Edit[]>>;
  try {
    edits = host.edits(THIS_MACHINE);
  } catch (error) {
    return { agent: host.id, status: 'failed', files: [], error: describeError(error) };
  }
  const editsOf = (wanted: readonly Part[]): Edit[] => wanted.flatMap((part) => edits[part] ?? []);

  const files = [...new Set(editsOf(parts).map((edit) => edit.file))].map((path): FileOutcome => {
    const inThisFile = (wanted: readonly Part[]): Edit[] => editsOf(wanted).filter((edit) => edit.file === path);
    const outcome = { path, parts: parts.filter((part) => inThisFile([part]).length > 0) };
    try {
      const staying = inThisFile(PARTS.filter((part) => !parts.includes(part)));
      const change =
        direction === 'install' ? planInstall(path, inThisFile(parts)) : planRemoval(path, inThisFile(parts), staying);
      const changesHooks =
        outcome.parts.includes('hook') && (direction === 'remove' || isChange(planInstall(path, inThisFile(['hook']))));
      if (!dryRun) carryOut(change);
      if (!dryRun && changesHooks) resetVerification(host);
      if (!isChange(change)) return { ...outcome, action: 'unchanged' };
      const movesOthers =
        direction === 'remove' && inThisFile(parts).some((edit) => edit.movesOthers?.(textOf(change.before, path)));
      const note = isUtf16(change.before)
        ? `It was UTF-16 and becomes UTF-8; the original is ${path}.bak.`
        : movesOthers
          ? host.afterRemoval
          : undefined;
      return { ...outcome, action: actionOf(change), note, diff: dryRun ? diffOf(change) : undefined };
    } catch (error) {
      return { ...outcome, action: 'failed', error: describeError(error) };
    }
  });

  if (!dryRun) recordChoice(host, parts, direction === 'install');
  const error = files.find((file) => file.error)?.error;
  if (error) return { agent: host.id, status: 'failed', files, error };
  if (files.every((file) => file.action === 'unchanged')) return { agent: host.id, status: 'unchanged', files };
  return { agent: host.id, status: dryRun ? 'planned' : direction === 'install' ? 'installed' : 'removed', files };
}

function actionOf({ before, after }: FileChange): FileOutcome['action'] {
  if (!before) return 'create';
  return after ? 'update' : 'delete';
}

/** Masked, since the lines around a change may hold other servers' tokens. */
function diffOf({ file, before, after }: FileChange): string {
  const patch = createPatch(file, textOf(before, file), textOf(after, file), undefined, undefined, { context: 2 });
  return maskSecrets(patch.slice(patch.indexOf('--- ')));
}
