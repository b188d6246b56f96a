// `ingest` and `archive`, which differ only in the origin that they record.
import { statSync } from 'node:fs';
import { relative } from 'pathe';
import {
  type FileOutcome,
  type IngestedText,
  ingestFiles,
  type IngestReport,
  ingestText,
} from '../client/ingest/ingest.ts';
import { displayPath, resolveUserPath } from '../client/paths.ts';
import { MemhubError } from '../protocol/errors.ts';
import { counted } from '../protocol/text.ts';
import { type Command, defineCommand } from './command.ts';
import { KB, SCOPE } from './options.ts';
import { usageError } from './parse.ts';
import { accent, columns, dim, lines, MARKS } from './style.ts';
import { textOrStdin } from './stdin.ts';
import { showProgress } from './terminal.ts';
import { savedText } from './text/memories.ts';

const NAMED_FILES = 20;

export function ingestCommand(name: 'ingest' | 'archive', purpose: string, examples: string[]): Command {
  return defineCommand({
    purpose,
    args: {
      text: { type: 'positional', required: false, description: 'The document (default: standard input)' },
      file: { type: 'string', valueHint: 'FILE', description: 'Read this file' },
      dir: { type: 'string', valueHint: 'DIR', description: "Read this folder's files, but none that git ignores" },
      recursive: { type: 'boolean', alias: 'r', description: 'With --dir: its subfolders too' },
      include: {
        type: 'string',
        valueHint: 'GLOB',
        description: "With --dir: only files like this, such as '*.md'; may be repeated",
      },
      prune: { type: 'boolean', description: 'With --dir: forget the documents whose files are gone' },
      title: { type: 'string', alias: 't', description: 'A title (default: from the document)' },
      tag: { type: 'string', valueHint: 'TAG', description: 'A tag; may be repeated' },
      uri: {
        type: 'string',
        valueHint: 'URI',
        description: "Its address (default: from the file's path, or the title)",
      },
      format: {
        type: 'enum',
        options: ['markdown', 'text', 'code', 'html'],
        description: "How to read it (default: by the file's name)",
      },
      ...SCOPE,
      ...KB,
      origin: { type: 'string', description: `Where it came from (default: ${name})` },
    },
    takesWords: true,
    examples,
    async run({ args, list, values, workspace, drainedWorkspace }): Promise<IngestedText | IngestReport> {
      const { text, file, dir, title, uri, format, scope, kb, recursive, prune, origin = name } = args;
      const refuse = (problem: string): MemhubError => usageError(problem, `See \`memhub ${name} --help\`.`);
      if ([text ?? [], values('file'), values('dir')].flat().length > 1)
        throw refuse('Give one thing to read: text, a --file or a --dir.');
      if (!dir && (recursive || prune || args.include)) throw refuse('--recursive, --include and --prune need --dir.');
      if (dir && (title || uri)) throw refuse('--title and --uri name one document, so they do not go with --dir.');
      const common = { title, uri, format, scope, kb, origin, tags: args.tag ? list('tag') : undefined };

      const source = file ?? dir;
      if (source) {
        const request = {
          ...common,
          path: pathOf(source, dir ? 'folder' : 'file'),
          recursive,
          prune,
          include: list('include'),
        };
        return ingestFiles(await drainedWorkspace(), request, (done, total) =>
          showProgress(`Ingesting… ${done} of ${total} files`),
        );
      }
      // Text that names a file is probably a missing --file, and would silently be stored as text.
      const named = text && /^[^\n\0]{1,250}$/.test(text) && kindOf(resolveUserPath(text));
      if (named)
        throw usageError(
          `${text} is a ${named}, and would be stored as that text.`,
          `To read it, write ${named === 'file' ? '--file' : '--dir'} before it.`,
        );
      const given = await textOrStdin(text, `memhub ${name} --file notes.md`);
      return ingestText(await workspace(), { ...common, text: given });
    },
    text: (result) => ('subfolders' in result ? reportText(result) : savedText(result)),
  });
}

function kindOf(path: string): 'file' | 'folder' | undefined {
  try {
    return statSync(path).isDirectory() ? 'folder' : 'file';
  } catch {
    return undefined;
  }
}

function pathOf(typed: string, wanted: 'file' | 'folder'): string {
  const path = resolveUserPath(typed);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats)
    throw new MemhubError(
      'not_found',
      `${path} is missing.`,
      wanted === 'file'
        ? 'Give the path of a file.'
        : 'Give the path of a folder. To prune one that was deleted, create it again, empty.',
    );
  if (wanted === 'file' ? stats.isFile() : stats.isDirectory()) return path;
  const hint = stats.isDirectory() ? 'Use --dir.' : stats.isFile() ? 'Use --file.' : 'Pipe it to standard input.';
  throw new MemhubError('invalid_input', `${path} is not a ${wanted}.`, hint);
}

function reportText(report: IngestReport): string {
  const { files, failed, missing, pruned, ignored, subfolders } = report;
  const totals = (['created', 'updated', 'unchanged', 'skipped', 'failed'] as const).map(
    (status) => `${report[status]} ${status}`,
  );
  const order = ['failed', 'missing', 'pruned'];
  const notable = [
    ...order.flatMap((status) => files.filter((file) => file.status === status)),
    ...files.filter(({ status, reason }) => reason && !order.includes(status)),
  ];
  const only = files.length === 1 && notable.length === 0 && files[0]?.uri;
  return lines(
    `${failed > 0 ? MARKS.fail : MARKS.ok} ${totals.join(', ')}${pruned > 0 ? `, ${pruned} pruned` : ''}${only ? `: ${accent(only)}` : ''}`,
    notable.length > 0 && columns(notable.slice(0, NAMED_FILES).map(rowOf), '  '),
    notable.length > NAMED_FILES && `  and ${notable.length - NAMED_FILES} more; --json lists them all`,
    missing > 0 &&
      `${counted(missing, 'stored document has', 'stored documents have')} lost ${missing === 1 ? 'its file' : 'their files'}; --prune forgets ${missing === 1 ? 'it' : 'them'}.`,
    ignored > 0 && dim(`Ignored by git: ${counted(ignored, 'file or folder', 'files and folders')}.`),
    subfolders > 0 && dim(`Not read without --recursive: ${counted(subfolders, 'subfolder')}.`),
  );
}

function rowOf({ status, path, reason = '' }: FileOutcome): string[] {
  const fromHere = relative(process.cwd(), path);
  return [status, fromHere.startsWith('..') ? displayPath(path) : fromHere, dim(reason)];
}
