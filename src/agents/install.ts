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

export interface FileOutcome {
  path: string;
  parts: Part[];
  action: 'create' | 'update' | 'delete' | 'unchanged' | 'failed';
  /** Only in a dry run. */
  diff?: string;
  note?: string;
  /** What the user grants by this change. */
  consent?: string;
  error?: ErrorDetail;
}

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
  /** A repository's root. With it, the job changes that repository's files instead of the user's. */
  project?: string;
  /** No user is there to see a plan, as in an update, so edits that need consent are skipped. */
  unattended?: boolean;
  /** The LLM proxy's edits, for one host. They depend on the hub, so the host cannot list them itself. */
  llmProxy?: { host: Host; edits: Edit[] };
}

/** A job with its progress, which is needed because hosts share some files. */
interface JobState extends InstallJob {
  hosts: Host[];
  /** The hosts that are done, and the current one. */
  visited: Set<Host>;
  /** In a dry run, the files whose change was already listed for an earlier host. */
  shown: Set<string>;
}

export function changeHosts(hosts: Host[], job: InstallJob): HostOutcome[] {
  const state: JobState = { ...job, hosts, visited: new Set(), shown: new Set() };
  return hosts.map((host) => {
    state.visited.add(host);
    try {
      return changeHost(host, state);
    } catch (error) {
      return { agent: host.id, status: 'failed', files: [], error: describeError(error) };
    }
  });
}

function changeHost(host: Host, job: JobState): HostOutcome {
  const { direction, dryRun, project, llmProxy } = job;
  const listed = project ? host.projectEdits(project, thisMachine()) : host.edits(thisMachine());
  const edits = llmProxy?.host === host ? { ...listed, gateway: llmProxy.edits } : listed;
  const parts: readonly Part[] = edits.gateway ? [...job.parts, 'gateway'] : job.parts;
  const files = [...new Set(editsOf(edits, parts).map((edit) => edit.file))].map((path): FileOutcome => {
    const file = { path, parts: parts.filter((part) => editsOf(edits, [part], path).length > 0) };
    try {
      return { ...file, ...changeFile(host, edits, file, job) };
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
  job: JobState,
): Omit<FileOutcome, 'path' | 'parts'> {
  const { direction, dryRun = false, project } = job;
  const real = realPath(path);
  if (project && !real.startsWith(`${project}/`))
    throw new MemhubError('invalid_file', `${path} is a link that leaves the repository.`, 'It was left as it is.');
  if (job.shown.has(real)) return { action: 'unchanged' };

  const sharingHosts = direction === 'remove' && !project ? findHostsSharing(real, parts, job) : [];
  if (sharingHosts.length > 0) {
    const wasOwn = parts.some((part) => chosenParts(host).includes(part));
    const isStaying = (other: Host): boolean => !job.hosts.includes(other);
    const names = sharingHosts
      .filter(isStaying)
      .map((other) => other.name)
      .join(', ');
    return { action: 'unchanged', note: wasOwn && names ? `${displayPath(path)} stays, for ${names}.` : undefined };
  }

  const wanted = editsOf(edits, parts, path).filter((edit) => !(job.unattended && edit.consent));
  const unselected = editsOf(edits, PARTS, path).filter((edit) => !wanted.includes(edit));
  const otherEdits = [...unselected, ...wanted.flatMap((edit) => edit.relatedEdits ?? [])];
  const change = (direction === 'install' ? planInstall : planRemoval)(path, wanted, otherEdits);
  if (!dryRun) {
    const hooks = editsOf(edits, ['hook'], path).filter((edit) => wanted.includes(edit));
    const changesHooks = hooks.length > 0 && (direction === 'remove' || isChange(planInstall(path, hooks)));
    applyChange(change, { inProject: project !== undefined });
    if (changesHooks) resetVerification(host);
  } else if (isChange(change)) job.shown.add(real);
  return describeChange(host, change, wanted, job);
}

/** The other installed hosts that use the same file for the same part, and that this job has not yet removed. */
function findHostsSharing(real: string, parts: Part[], { visited }: JobState): Host[] {
  return HOSTS.filter((other) => {
    const chosen = parts.filter((part) => chosenParts(other).includes(part));
    if (visited.has(other) || chosen.length === 0) return false;
    try {
      return editsOf(other.edits(thisMachine()), chosen).some((edit) => realPath(edit.file) === real);
    } catch {
      // The error is reported when that host itself is changed.
      return false;
    }
  });
}

function editsOf(edits: Edits, parts: readonly Part[], file?: string): Edit[] {
  return parts.flatMap((part) => edits[part] ?? []).filter((edit) => file === undefined || edit.file === file);
}

function describeChange(
  host: Host,
  change: FileChange,
  edits: Edit[],
  { direction, dryRun }: InstallJob,
): Omit<FileOutcome, 'path' | 'parts'> {
  if (!isChange(change)) return { action: 'unchanged' };
  const { file, before, after } = change;
  const text = textOf(before, file);
  const applied = direction === 'install' ? edits : [];
  const notes = [
    isUtf16(before) && `It was UTF-16 and becomes UTF-8; the original is ${file}.bak.`,
    direction === 'remove' && edits.some((edit) => edit.movesOthers?.(text)) && host.removalNote,
    ...applied.map((edit) => edit.note?.(text)),
  ];
  return {
    action: !before ? 'create' : after ? 'update' : 'delete',
    note: notes.filter(Boolean).join(' ') || undefined,
    consent: applied.find((edit) => edit.consent && edit.apply(text) !== text)?.consent,
    diff: dryRun ? formatDiff(change) : undefined,
  };
}

/** Masked, since the lines around a change may hold other servers' tokens. */
function formatDiff({ file, before, after }: FileChange): string {
  const patch = createPatch(file, textOf(before, file), textOf(after, file), undefined, undefined, { context: 2 });
  return maskSecrets(patch.slice(patch.indexOf('--- ')));
}
