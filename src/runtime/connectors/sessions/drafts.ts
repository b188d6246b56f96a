// Reads one transcript into the drafts that the hub stores.
import { sumBy } from 'es-toolkit';
import type { Host } from '../../../agents/host.ts';
import type { Setting, Transcript } from '../../../agents/transcripts/transcript.ts';
import { charsOf, type DigestedTurn, turnsOf } from '../../../agents/transcripts/turns.ts';
import { userHome } from '../../../client/paths.ts';
import { MAX_REPO_PATH } from '../../../protocol/fields.ts';
import { HISTORY_LIMITS, type SessionDraft } from '../../../protocol/history.ts';
import { maskSecrets } from '../../../protocol/secrets/mask.ts';
import { quoteForPowerShell, quoteForSh } from '../../../system/shell-quote.ts';
import type { Position } from './positions.ts';
import type { Project, Projects } from './projects.ts';

/** About 50 ms of the hub's time, during which hooks wait. */
export const BATCH_CHARS = 60_000;

export interface Source {
  host: Host;
  transcript: Transcript;
  key: string;
}

export interface Reading {
  position: Position;
  skippedRecords: number;
}

export function sizeOf({ turns }: Pick<SessionDraft, 'turns'>): number {
  return sumBy(turns, ({ entries }) => sumBy(entries, charsOf));
}

/** From `last` on, if that is given. */
export async function readSession(
  { host, transcript }: Source,
  known: Partial<Position>,
  projects: Projects,
  send: (draft: SessionDraft) => Promise<void>,
): Promise<Reading> {
  const { stamp, bytes, modifiedMs } = transcript;
  const position: Position = { isStored: false, ...known, stamp, bytes };
  const defaultTime = new Date(modifiedMs).toISOString();
  let [turns, from_turn, chars, skippedRecords] = [[] as DigestedTurn[], known.last?.turn ?? 0, 0, 0];
  let setting: Setting = {};

  async function isOffLimits({ cwd = userHome(), remote, at = defaultTime }: Setting): Promise<boolean> {
    const [{ isEnabled, pauses }, time] = [await projects.at(cwd, remote), Date.parse(at)];
    return !isEnabled || pauses.some(({ since, until }) => time >= since && time <= until);
  }

  async function sendTurns(has_more: boolean): Promise<void> {
    const folders = [...new Set(turns.flatMap((turn) => [...turn.folders]))];
    const cwd = (position.cwd ??= folders[0] ?? userHome());
    const visited: Project[] = await Promise.all([cwd, ...folders].map((each) => projects.at(each, setting.remote)));
    const { place, root } = visited.find(({ isRepository }) => isRepository) ?? visited[0]!;
    const session_id = setting.session_id ?? transcript.session_id;
    await send({
      agent: host.id,
      session_id,
      repo: place.repo,
      branch: setting.branch,
      cwd,
      title: setting.title,
      resume: resumeCommand(cwd, host.transcripts!.resume(session_id)),
      ended_at: setting.at ?? defaultTime,
      from_turn,
      turns: turns.map(({ at, entries }) => ({ at, entries })),
      has_more,
      files: filesIn(turns, [root, cwd]),
    });
    [turns, from_turn, chars, position.isStored] = [[], from_turn + turns.length, 0, true];
  }

  const events = transcript.read(known.last?.offset);
  for await (const turn of turnsOf(events, { from: known.last, defaultTime, isOffLimits })) {
    skippedRecords += turn.skipped;
    if (turn.bookmark.offset !== undefined) position.last = { ...turn.bookmark, turn: from_turn + turns.length };
    if (turn.entries.length === 0) continue;
    if (chars >= BATCH_CHARS || turns.length >= HISTORY_LIMITS.turns) await sendTurns(true);
    turns.push(turn);
    [chars, setting] = [chars + sizeOf({ turns: [turn] }), turn.setting];
  }
  if (turns.length > 0) await sendTurns(false);
  return { position, skippedRecords };
}

function filesIn(turns: DigestedTurn[], roots: string[]): SessionDraft['files'] {
  const edits = new Map<string, boolean>();
  for (const [file, edited] of turns.flatMap(({ files }) => [...files])) {
    const root = roots.find((each) => file.startsWith(`${each}/`));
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
