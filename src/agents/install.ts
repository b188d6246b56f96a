// Installs memhub into hosts, or removes it, file by file: a failure in one file does not stop the others.
import { createPatch } from 'diff';
import { displayPath } from '../client/paths.ts';
import { describeError, type ErrorDetail, MemhubError } from '../protocol/errors.ts';
import { maskSecrets } from '../protocol/secrets/mask.ts';
import { realPath } from '../system/files.ts';
import type { Edit } from './edits/edit.ts';
import { applyChange, type FileChange, isChange, isUtf16, planInstall, planRemoval, textOf } from './edits/planner.ts';
import { type Edits, type Host, type Part, PARTS } from './host.ts';
import { HOSTS } from './hosts/index.ts';
import { chosenParts, recordChoice, resetVerification } from './install-state.ts';
import { thisMachine } from './machine.ts';

export interface HostOutcome {
  agent: string;
  status: 'installed' | 'removed' | 'planned' | 'unchanged' | 'skipped' | 'failed';
  files: FileOutcome[];
  error?: ErrorDetail;
}

export interface InstallJob {
  direction: 'install' | 'remove';
  parts: readonly Part[];
  dryRun?: boolean;
  /** The root of a repository, to change its files and not the user's. */
  project?: string;
  /** Nobody is there to be shown a plan, so what needs consent is left as it is. */
  unattended?: boolean;
  /** One more part, for one host. Its edits depend on the hub, so no host can list them. */
  llmProxy?: { host: Host; edits: Edit[] };
}

/** What the hosts of one job know of each other. */
interface Run extends InstallJob {
  hosts: Host[];
  /** Hosts that have had their turn, or are having it. */
  reached: Set<Host>;
  /** In a dry run, the shared files that an earlier host has shown. */
  shown: Set<string>;
}

export function changeHosts(hosts: Host[], job: InstallJob): HostOutcome[] {
  const run: Run = { ...job, hosts, reached: new Set(), shown: new Set() };
  return hosts.map((host) => {
    run.reached.add(host);
    try {
      return changeHost(host, run);
    } catch (error) {
      return { agent: host.id, status: 'failed', files: [], error: describeError(error) };
    }
  });
}

function changeHost(host: Host, run: Run): HostOutcome {
  const { direction, dryRun, project, llmProxy } = run;
  const listed = project ? host.projectEdits(project, thisMachine()) : host.edits(thisMachine());
  const edits = llmProxy?.host === host ? { ...listed, gateway: llmProxy.edits } : listed;
  const parts: readonly Part[] = edits.gateway ? [...run.parts, 'gateway'] : run.parts;
  const files = [...new Set(editsOf(edits, parts).map((edit) => edit.file))].map((path): FileOutcome => {
    const file = { path, parts: parts.filter((part) => editsOf(edits, [part], path).length > 0) };
    try {
      return { ...file, ...changeFile(host, edits, file, run) };
    } catch (error) {
      return { ...file, action: 'failed', error: describeError(error) };
    }
  });
  if (!dryRun && !project) recordChoice(host, parts, direction === 'install');

  const error = files.find((file) => file.error)?.error;
  if (error) return { agent: host.id, status: 'failed', files, error };
  if (files.every((file) => file.action === 'unchanged')) return { agent: host.id, status: 'unchanged', files };
  return { agent: host.id, status: dryRun ? 'planned' : direction === 'install' ? 'installed' : 'removed', files };
}

function changeFile(
  host: Host,
  edits: Edits,
  { path, parts }: Pick<FileOutcome, 'path' | 'parts'>,
  run: Run,
): Omit<FileOutcome, 'path' | 'parts'> {
  const { direction, dryRun = false, project } = run;
  const real = realPath(path);
  if (project && !real.startsWith(`${project}/`))
    throw new MemhubError('invalid_file', `${path} is a link that leaves the repository.`, 'It was left as it is.');
  if (run.shown.has(real)) return { action: 'unchanged' };

  const sharers = direction === 'remove' && !project ? sharersOf(real, parts, run) : [];
  if (sharers.length > 0) {
    const wasOwn = parts.some((part) => chosenParts(host).includes(part));
    const isStaying = (other: Host): boolean => !run.hosts.includes(other);
    const names = sharers
      .filter(isStaying)
      .map((other) => other.name)
      .join(', ');
    return { action: 'unchanged', note: wasOwn && names ? `${displayPath(path)} stays, for ${names}.` : undefined };
  }

  const wanted = editsOf(edits, parts, path).filter((edit) => !(run.unattended && edit.consent));
  const others = editsOf(edits, PARTS, path).filter((edit) => !wanted.includes(edit));
  const staying = [...others, ...wanted.flatMap((edit) => edit.neighbours ?? [])];
  const change = (direction === 'install' ? planInstall : planRemoval)(path, wanted, staying);
  if (!dryRun) {
    const hooks = editsOf(edits, ['hook'], path).filter((edit) => wanted.includes(edit));
    const changesHooks = hooks.length > 0 && (direction === 'remove' || isChange(planInstall(path, hooks)));
    applyChange(change, { inProject: project !== undefined });
    if (changesHooks) resetVerification(host);
  } else if (isChange(change)) run.shown.add(real);
  return outcomeOf(host, change, wanted, run);
}

/** The connected hosts that read the same file for the same purpose, and have yet to be removed. */
function sharersOf(real: string, parts: Part[], { reached }: Run): Host[] {
  return HOSTS.filter((other) => {
    const chosen = parts.filter((part) => chosenParts(other).includes(part));
    if (reached.has(other) || chosen.length === 0) return false;
    try {
      return editsOf(other.edits(thisMachine()), chosen).some((edit) => realPath(edit.file) === real);
    } catch {
      // That host's own turn reports its fault.
      return false;
    }
  });
}

function editsOf(edits: Edits, parts: readonly Part[], file?: string): Edit[] {
  return parts.flatMap((part) => edits[part] ?? []).filter((edit) => file === undefined || edit.file === file);
}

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
