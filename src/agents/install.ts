// Installs memhub into hosts, or removes it, file by file: a failure in one file does not stop the others.
import { createPatch } from 'diff';
import { displayPath } from '../client/paths.ts';
import { describeError, type ErrorDetail, MemhubError } from '../protocol/errors.ts';
import { maskSecrets } from '../protocol/secrets/mask.ts';
import { realPath } from '../system/files.ts';
import { type Edit, onlyUndone } from './edits/edit.ts';
import {
  applyChange,
  type FileChange,
  isChange,
  isUtf16,
  planInstall,
  planRemoval,
  removeAbandonedEdits,
  textOf,
} from './edits/planner.ts';
import { type Edits, type Host, type Part, PARTS } from './host.ts';
import { arePermissionsSettled, recordChoice, resetVerification } from './install-state.ts';
import { thisMachine } from './machine.ts';
import { editsTo, findUses, recordUses, type Use } from './sharing.ts';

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
  /** As they were before the job. An install for the user has no need of them. */
  uses: Use[];
  /** The hosts that are done, and the current one. */
  visited: Set<Host>;
  /** In a dry run, the files whose change was already listed for an earlier host. */
  shown: Set<string>;
}

export function changeHosts(hosts: Host[], job: InstallJob): HostOutcome[] {
  const { direction, dryRun, project } = job;
  if (!dryRun) removeAbandonedEdits();
  const uses = direction === 'remove' || project ? findUses(project) : [];
  if (project && !dryRun) recordUses(uses, project);
  const state: JobState = { ...job, hosts, uses, visited: new Set(), shown: new Set() };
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
  const isSettled = direction === 'install' && arePermissionsSettled(host, listed.permissions ?? []);
  const permissions = listed.permissions?.map((edit) => (isSettled && edit.grantsPermission ? onlyUndone(edit) : edit));
  const edits = { ...listed, permissions, ...(llmProxy?.host === host && { gateway: llmProxy.edits }) };
  const parts: readonly Part[] = edits.gateway ? [...job.parts, 'gateway'] : job.parts;
  const files = [...new Set(editsOf(edits, parts).map((edit) => edit.file))].map((path): FileOutcome => {
    const file = { path, parts: parts.filter((part) => editsOf(edits, [part], path).length > 0) };
    try {
      return { ...file, ...changeFile(host, edits, file, job) };
    } catch (error) {
      return { ...file, action: 'failed', error: describeError(error) };
    }
  });
  const chosen = parts.filter((part) => !(isSettled && part === 'permissions'));
  if (!dryRun) recordChoice(host, chosen, direction === 'install', project);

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

  const others = direction === 'remove' ? usesByOthers(real, job) : [];
  const sharing = others.filter((use) => parts.includes(use.part));
  const unshared = parts.filter((part) => !sharing.some((use) => use.part === part));
  const note = sharingNote(host, path, sharing, job);
  if (unshared.length === 0) return { action: 'unchanged', note };

  const wanted = editsOf(edits, unshared, path).filter((edit) => !(job.unattended && edit.consent));
  const unselected = editsOf(edits, PARTS, path).filter((edit) => !wanted.includes(edit));
  const otherEdits = [...unselected, ...editsTo(real, others), ...wanted.flatMap((edit) => edit.relatedEdits ?? [])];
  const change = (direction === 'install' ? planInstall : planRemoval)(path, wanted, otherEdits);
  if (!dryRun) {
    const hooks = editsOf(edits, ['hook'], path).filter((edit) => wanted.includes(edit));
    const first = hooks.filter((edit) => !edit.isAddition);
    const changesHooks = hooks.length > 0 && (direction === 'remove' || isChange(planInstall(path, first)));
    applyChange(change, { inProject: project !== undefined });
    if (changesHooks) resetVerification(host);
  } else if (isChange(change)) job.shown.add(real);
  return describeChange(host, change, wanted, job);
}

/** The other hosts' uses of a file, except those that this job has already removed. */
function usesByOthers(real: string, { uses, visited }: JobState): Use[] {
  return uses.filter((use) => !visited.has(use.host) && editsTo(real, [use]).length > 0);
}

/** Why some of a host's file stays, if it is for hosts that this job does not remove. */
function sharingNote(host: Host, path: string, sharing: Use[], { hosts, uses, project }: JobState): string | undefined {
  const wasOwn = uses.some((use) => use.host === host && sharing.some(({ part }) => part === use.part));
  const names = new Set(sharing.filter((use) => !hosts.includes(use.host)).map((use) => use.host.name));
  if (!wasOwn || names.size === 0) return undefined;
  const note = `${displayPath(path)} stays, for ${[...names].join(', ')}.`;
  return project ? `${note} Without --agent, it is removed.` : note;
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
