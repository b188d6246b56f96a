// What `uninstall --purge` and `self uninstall` both do.
import { restoreRemainingFiles } from '../../agents/edits/planner.ts';
import { PARTS } from '../../agents/host.ts';
import { stopLocalHub } from '../../client/local-hub.ts';
import { purgeModel } from '../../client/model/remove.ts';
import { displayPath, homePath } from '../../client/paths.ts';
import { describeError, MemhubError } from '../../protocol/errors.ts';
import { removeTempLogs } from '../../run/logs.ts';
import { removeAdapters } from '../../runtime/adapters/install.ts';
import { stopRuntime } from '../../runtime/control.ts';
import { disableStartup, startupStatus } from '../../runtime/startup/startup.ts';
import { requireDocker } from '../../self/docker/compose.ts';
import { removeContainers } from '../../self/docker/containers.ts';
import { hasDockerHub, removeDockerFiles } from '../../self/docker/files.ts';
import { howToRemove, shadowingCommand } from '../../self/path/command.ts';
import { localStores, removeSelf } from '../../self/remove.ts';
import { changesText, type HostChanges, removeFrom } from '../host-changes.ts';
import type { Session } from '../session.ts';
import { lines, MARKS } from '../style.ts';
import { leaveTeamAndSay } from '../team/leave.ts';

export type Purge = HostChanges & {
  purged?: boolean;
  kept?: string[];
  /** The local model's folder, if the user chose its place. */
  model_kept?: string;
  other_copy?: string;
  startup_removed?: string;
  docker?: { folder: string; data_kept: boolean };
};

export function withoutStartup(changes: HostChanges): Purge {
  return { ...changes, startup_removed: changes.dry_run ? startupStatus().place : disableStartup() };
}

export async function purge(
  { 'delete-data': deleteData = false, 'dry-run': dryRun = false },
  { caller, interactive, confirm }: Session,
): Promise<Purge> {
  const docker = hasDockerHub() ? { folder: homePath('docker'), data_kept: !deleteData } : undefined;
  if (docker && !dryRun) await requireDocker().catch(explainDocker);
  // A hub in Docker serves other people, so stopping it needs --yes even in a script.
  if (!dryRun && (deleteData || interactive || docker)) await confirm(questionFor(deleteData, Boolean(docker)));

  const changes = withoutStartup(await removeFrom([], { parts: PARTS, dryRun }));
  // If an agent's files could not be edited, keep the program that they point to, and the backups.
  if (dryRun || !changes.ok) return { ...changes, purged: false, docker: dryRun ? docker : undefined };
  if (docker) await removeContainers({ deleteData }).catch(explainDocker);
  const next_steps = restoreRemainingFiles().map(
    (file) => `Take memhub's entries out of ${displayPath(file)} by hand.`,
  );
  const own = docker && deleteData ? removeDockerFiles() : [];
  if (own.length > 0) next_steps.push(`Your own files stay in ${displayPath(homePath('docker'))}: ${own.join(', ')}.`);
  await stopRuntime();
  // A store that does not open must not stop an uninstall.
  if (!deleteData) await leaveTeamAndSay().catch(() => {});
  removeAdapters();
  for (const store of localStores()) await stopLocalHub(store);
  removeTempLogs();
  return {
    ...changes,
    next_steps,
    docker,
    purged: true,
    model_kept: await purgeModel(caller.env),
    kept: removeSelf({ deleteData }),
    other_copy: shadowingCommand(),
  };
}

function questionFor(deleteData: boolean, hasDocker: boolean): string {
  if (deleteData)
    return hasDocker
      ? "Remove memhub, and delete for good all local memories and every user's in the hub in Docker?"
      : 'Remove memhub and delete all local memories for good?';
  return hasDocker
    ? 'Remove memhub and its settings, and stop the hub in Docker for all its users? All memories are kept.'
    : 'Remove memhub and its settings? Your memories are kept.';
}

function explainDocker(error: unknown): never {
  const { code, message, hint } = describeError(error);
  const otherwise = `To leave the hub in Docker as it is, move ${displayPath(homePath('docker'))} elsewhere first.`;
  throw new MemhubError(
    code,
    `memhub stays, since its hub in Docker could not be removed. ${message}`,
    lines(hint, otherwise),
  );
}

function dockerText({ folder, data_kept }: NonNullable<Purge['docker']>, dryRun: boolean): string {
  const removed = `${MARKS.ok} Hub in Docker: ${dryRun ? 'would remove' : 'removed'} its containers`;
  if (!data_kept) return `${removed}, and its volumes with all their memories`;
  return `${removed}\n  Its volumes are kept. \`docker compose up --detach\` in ${displayPath(folder)} brings it back.`;
}

export function purgeText(result: Purge): string {
  const { purged, dry_run, kept = [], model_kept, other_copy, startup_removed, docker } = result;
  return lines(
    startup_removed &&
      `${MARKS.ok} Start at login: ${dry_run ? 'would remove' : 'removed'} ${displayPath(startup_removed)}`,
    docker && dockerText(docker, dry_run),
    changesText(result),
    purged && `${MARKS.ok} memhub is removed.`,
    purged === false && !dry_run && 'memhub itself stays until the files above can be edited.',
    ...kept.map((folder) => `  Your memories are kept in ${displayPath(folder)}.`),
    model_kept && `  The local model stays in ${displayPath(model_kept)}, since you chose that place.`,
    other_copy && `  Another copy remains, ${displayPath(other_copy)}. To remove it, ${howToRemove(other_copy)}.`,
  );
}
