// Turns the entries of another tool's export into rows, and counts what goes where.
import { attempt } from 'es-toolkit';
import { isAbsolute, normalize, relative } from 'pathe';
import { messageOf } from '../../protocol/errors.ts';
import { MAX_REPO_PATH, type Scope } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Memory, TransferRow } from '../../protocol/memories.ts';
import { withPlainLineEnds } from '../../protocol/text.ts';
import { fingerprint } from '../../system/hash.ts';
import { toIsoTime } from '../dates.ts';
import { isWithin } from '../ingest/walk.ts';
import { type Choice, type Destination, placeProjects, projectKey, shownName } from './projects.ts';
import type { ToolExport } from './recognise.ts';
import { checkRow, type NumberedRow, type ParsedRows } from './rows.ts';
import { type Note, type Reason, textOf } from './tool.ts';

const MAX = { id: 200, title: 200, tag: 200, tags: 50 };

export interface ProjectCount {
  /** The tool's name for it; null for personal notes, and for those that name no project. */
  name: string | null;
  notes: number;
  /** Null if they were left out. */
  scope: Scope | null;
  repo?: string;
}

export interface ExportReport {
  source: string;
  projects: ProjectCount[];
  left_out: Partial<Record<Reason, number>>;
}

type Target = Destination & { scope: Scope; repo?: string };

export function convertExport(
  { tool, entries, errors }: ToolExport,
  here: Destination,
  choice: Choice,
  forgotten: Pick<Memory, 'uri' | 'repo'>[],
): ParsedRows & { report: ExportReport } {
  const notes = entries.filter((entry) => typeof entry !== 'string').filter(({ text }) => text);
  const places = placeProjects(notes, here, choice);
  function targetOf({ project, isPersonal }: Note): Target | undefined {
    const destination =
      project && !isPersonal ? places.get(projectKey(project)) : choice.projects[0] ? undefined : here;
    if (!destination) return undefined;
    const scope = choice.scope ?? (isPersonal || destination.place.is_home ? 'global' : 'repo');
    return { ...destination, scope, repo: scope === 'global' ? undefined : destination.place.repo };
  }

  const gone = new Set(forgotten.map(({ uri, repo }) => `${uri} ${repo ?? ''}`));
  const projects = new Map<string, ProjectCount>();
  const taken: [line: number, uri: string, note: Note, target: Target][] = [];
  function take(note: Note, line: number): Reason | undefined {
    if (!note.text) return 'empty';
    const [uri, target] = [uriOf(tool, note.id), targetOf(note)];
    if (target && gone.has(`${uri} ${target.repo ?? ''}`)) return 'forgotten';
    const name = note.project && !note.isPersonal ? shownName(note.project) : null;
    const key = `${target?.scope} ${projectKey(name ?? '')}`;
    if (!projects.has(key)) projects.set(key, { name, notes: 0, scope: target?.scope ?? null, repo: target?.repo });
    projects.get(key)!.notes++;
    if (!target) return 'other_projects';
    taken.push([line, uri, note, target]);
    return undefined;
  }
  const left_out: ExportReport['left_out'] = {};
  for (const [index, entry] of entries.entries()) {
    const reason = typeof entry === 'string' ? entry : take(entry, index + 1);
    if (reason) left_out[reason] = (left_out[reason] ?? 0) + 1;
  }

  function* rows(): Generator<NumberedRow> {
    for (const [line, uri, note, target] of taken) {
      // The hub knows more names of the current project than a row can carry.
      const repo = target.repo === here.place.repo ? undefined : target.repo;
      try {
        yield* checkRow(line, { ...fieldsOf(note, target), uri, origin: tool, scope: target.scope, repo });
      } catch (error) {
        errors.push({ line, uri, message: messageOf(error) });
      }
    }
  }
  const report = { source: tool, projects: [...projects.values()].sort((a, b) => b.notes - a.notes), left_out };
  return { lines: entries.length, rows: rows(), errors, report };
}

function uriOf(tool: string, id: string): string {
  const path = id.toWellFormed().replace(/[\s<>|%\p{Cc}]/gu, encodeURIComponent);
  return `${tool}://${path.length > MAX.id ? fingerprint(id) : path}`;
}

/** A long title, a tag too many or a time that cannot be read is no reason to lose a note. */
function fieldsOf(note: Note, { root }: Destination): TransferRow {
  const { text, title = '', tags = [], files = [], pinned, project } = note;
  const created_at = timeOf(note.created);
  return {
    text: withPlainLineEnds(text).replaceAll('\0', ''),
    title: title.slice(0, MAX.title) || undefined,
    tags: [...new Set(tags)].filter((tag) => tag && tag.length <= MAX.tag).slice(0, MAX.tags),
    files: files
      .filter((file) => file.length <= MAX_REPO_PATH)
      .slice(0, LIMITS.tiedFiles)
      .map((file) => fromProjectTop(normalize(file), root, project))
      .filter(Boolean),
    pinned: pinned || undefined,
    created_at,
    // With a time, importing again leaves alone a note that was edited here since.
    updated_at: timeOf(note.updated) ?? created_at,
  };
}

function timeOf(value: unknown): string | undefined {
  return value ? (attempt(() => toIsoTime(textOf(value)))[1] ?? undefined) : undefined;
}

/** The export may come from another checkout, or another machine. */
function fromProjectTop(path: string, root?: string, project?: string): string {
  if (!isAbsolute(path)) return path;
  if (root && isWithin(path, root)) return relative(root, path);
  const top = project ? path.indexOf(`/${project}/`) : -1;
  return top < 0 ? path : path.slice(top + `/${project}/`.length);
}
