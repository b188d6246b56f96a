// Reads one transcript into the drafts that the hub stores.
import { sumBy } from 'es-toolkit';
import { relative, resolve } from 'pathe';
import type { Host } from '../../../agents/host.ts';
import type { Setting, Transcript } from '../../../agents/transcripts/transcript.ts';
import { bytesOf, type DigestedTurn, turnsOf } from '../../../agents/transcripts/turns.ts';
import { realFolder } from '../../../client/git/layout.ts';
import type { Repository } from '../../../client/repository.ts';
import { readSilentSessions } from '../../../client/silent-sessions.ts';
import { isPlainFolder, MAX_REPO_PATH } from '../../../protocol/fields.ts';
import { HISTORY_LIMITS, type SessionDraft } from '../../../protocol/history.ts';
import { maskSecrets } from '../../../protocol/secrets/mask.ts';
import { quoteForPowerShell, quoteForSh } from '../../../system/shell-quote.ts';
import { DAY_MS } from '../../../system/time.ts';
import { Pauses } from './pauses.ts';
import type { Position } from './positions.ts';
import type { Project, Projects } from './projects.ts';

/** About 50 ms of the hub's time, during which hooks wait. */
export const BATCH_BYTES = 60_000;
const MAX_BRANCH_CHARS = 500;
/** A turn with no time is taken to lie anywhere in this long before its transcript's last change. */
const UNDATED_MS = DAY_MS;

export interface Source {
  host: Host;
  transcript: Transcript;
  key: string;
}

export interface Destination {
  projects: Projects;
  signal: AbortSignal;
  send(draft: SessionDraft): Promise<void>;
}

export interface Reading {
  position: Position;
  skippedRecords: number;
}

export function sizeOf({ turns }: Pick<SessionDraft, 'turns'>): number {
  return sumBy(turns, ({ entries }) => sumBy(entries, bytesOf));
}

/** From the position's last turn on, if it has one. */
export async function readSession(
  { host, transcript }: Source,
  known: Position,
  { projects, signal, send }: Destination,
): Promise<Reading> {
  const { stamp, bytes, modifiedMs } = transcript;
  const position: Position = { ...known, stamp, bytes };
  const { cwd, remote } = position;
  const defaultTime = new Date(modifiedMs).toISOString();
  const [pauses, silent] = [new Pauses(), new Set(readSilentSessions())];
  let [turns, from_turn, batchBytes, skippedRecords] = [[] as DigestedTurn[], known.last?.turn ?? 0, 0, 0];
  let title: string | undefined;

  async function projectAt(folder: string): Promise<Project> {
    const project = await projects.at(folder, remote);
    return project.kind === 'lost' && position.project ? { ...project, ...position.project } : project;
  }

  async function isOffLimits({ cwd: folder = cwd, at, session_id = transcript.session_id }: Setting): Promise<boolean> {
    if (silent.has(session_id)) return true;
    const [start, here] = [await projectAt(cwd), await projectAt(folder)];
    const [from, to] = at ? [Date.parse(at), Date.parse(at)] : [modifiedMs - UNDATED_MS, modifiedMs];
    return !here.isEnabled || [start, here].some(({ place }) => pauses.overlap(place, from, to));
  }

  /** That of its first folder. If that is no repository, such as the home folder, the first that it goes on to. */
  async function findProject(): Promise<Repository> {
    const start = await projectAt(cwd);
    if (start.kind === 'repository') return start;
    if (position.project && !isPlainFolder(position.project.place.repo ?? 'folder:')) return position.project;
    const visited = await Promise.all([...new Set(turns.flatMap(({ folders }) => [...folders]))].map(projectAt));
    return visited.find(({ kind }) => kind === 'repository') ?? start;
  }

  async function sendTurns(has_more: boolean): Promise<void> {
    const { place, root } = await findProject();
    position.project = { root, place: { repo: place.repo, checkout: place.checkout } };
    const { session_id = transcript.session_id, branch, at = defaultTime } = turns.at(-1)!.setting;
    await send({
      agent: host.id,
      session_id,
      repo: place.repo,
      branch: branch?.slice(0, MAX_BRANCH_CHARS),
      cwd: maskSecrets(cwd),
      title: position.hasGaps ? undefined : title,
      resume: maskSecrets(resumeCommand(cwd, host.transcripts!.resume(session_id))),
      ended_at: at,
      from_turn,
      turns: turns.map((turn) => ({ at: turn.at, entries: turn.entries })),
      has_more,
      files: await filesIn(turns, place.repo, [root], projectAt),
    });
    [turns, from_turn, batchBytes] = [[], from_turn + turns.length, 0];
  }

  const events = transcript.read(known.last?.offset);
  for await (const turn of turnsOf(events, { from: known.last, defaultTime, isOffLimits })) {
    signal.throwIfAborted();
    skippedRecords += turn.skipped;
    title = turn.setting.title;
    if (turn.isWithheld) position.hasGaps = true;
    if (turn.bookmark.offset !== undefined) position.last = { ...turn.bookmark, turn: from_turn + turns.length };
    if (turn.entries.length === 0) continue;
    const size = sizeOf({ turns: [turn] });
    if (turns.length > 0 && (batchBytes + size > BATCH_BYTES || turns.length >= HISTORY_LIMITS.turns))
      await sendTurns(true);
    turns.push(turn);
    batchBytes += size;
  }
  if (turns.length > 0) await sendTurns(false);
  return { position, skippedRecords };
}

/** Those in the session's repository, in any of its worktrees. */
async function filesIn(
  turns: DigestedTurn[],
  repo: string | undefined,
  tops: string[],
  projectAt: (folder: string) => Promise<Project>,
): Promise<SessionDraft['files']> {
  for (const folder of new Set(turns.flatMap(({ folders }) => [...folders]))) {
    const { kind, place, root } = await projectAt(folder);
    if (place.repo !== repo) continue;
    // The agent may know the folder by a symbolic link.
    const written = kind === 'folder' ? folder : resolve(folder, relative(realFolder(folder), root));
    tops.push(root, written);
  }
  const deepestFirst = tops.toSorted((a, b) => b.length - a.length);
  const edits = new Map<string, boolean>();
  for (const [file, edited] of turns.flatMap(({ files }) => [...files])) {
    const root = deepestFirst.find((each) => file.startsWith(`${each}/`));
    const path = root && file.slice(root.length + 1);
    if (path && path.length <= MAX_REPO_PATH) edits.set(path, edits.get(path) || edited);
  }
  return [...edits]
    .sort(([, a], [, b]) => Number(b) - Number(a))
    .slice(0, HISTORY_LIMITS.files)
    .map(([path, edited]) => ({ path: maskSecrets(path), edited }));
}

function resumeCommand(cwd: string, words: string[]): string {
  if (process.platform !== 'win32') return `cd ${quoteForSh(cwd)} && ${words.map(quoteForSh).join(' ')}`;
  const quoted = words.map((word) => (/^[\w=.-]+$/.test(word) ? word : quoteForPowerShell(word)));
  return `cd ${quoteForPowerShell(cwd)}; ${quoted.join(' ')}`;
}
