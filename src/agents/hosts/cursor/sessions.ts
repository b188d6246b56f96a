// Cursor's chats. The editor and the terminal agent each have a database, and both also write a transcript.
// That has no tool's result, so it is read only for a chat that no database has.
import { memoize } from 'es-toolkit';
import { basename, dirname, join } from 'pathe';
import { jsonLines } from '../../transcripts/json-lines.ts';
import { said, SKIPPED, tableOf, tablesIn } from '../../transcripts/records.ts';
import { entriesOf, filesIn, inFile } from '../../transcripts/sources.ts';
import type { HostTranscripts, Surroundings, TranscriptEvent } from '../../transcripts/transcript.ts';
import { listEditorChats } from './editor-chats.ts';
import { promptEvents, toolEvents } from './messages.ts';
import { readTerminalChat } from './terminal-chats.ts';

/** It has no offsets, since nothing promises that Cursor only appends. */
async function* readTranscript(file: string, cwd: string | undefined): AsyncGenerator<TranscriptEvent> {
  yield { kind: 'setting', cwd };
  for await (const { record } of jsonLines(file)) {
    const { role, type, message } = tableOf(record);
    const { content } = tableOf(message);
    if (role === 'user') yield* promptEvents(content);
    else if (role === 'assistant') {
      yield* said('message', content);
      for (const { name, input } of tablesIn(content)) yield* toolEvents(name, input, {});
    } else if (type !== 'turn_ended') yield* SKIPPED;
  }
}

const slugOf = (path: string): string => path.match(/[a-z\d]+/gi)?.join('-') ?? '';

/** A project's name keeps only the letters and digits of its path, so look for the folder that gives it. */
function folderNamed(slug: string, parent: string): string | undefined {
  if (!slug) return parent;
  for (const entry of entriesOf(parent)) {
    const part = slugOf(entry.name);
    const fits = part && !entry.isFile() && `${slug}-`.startsWith(`${part}-`);
    const found = fits && folderNamed(slug.slice(part.length + 1), join(parent, entry.name));
    if (found) return found;
  }
  return undefined;
}

function folderOfProject(slug: string, home: string): string | undefined {
  // From the home folder, whose own name may have no such letter.
  const inHome = `${slug}-`.startsWith(`${slugOf(home)}-`) && folderNamed(slug.slice(slugOf(home).length + 1), home);
  if (inHome) return inHome;
  return process.platform === 'win32' ? folderNamed(slug.slice(2), `${slug[0]}:/`) : folderNamed(slug, '/');
}

function editorFolder({ home, env }: Surroundings): string {
  if (process.platform === 'darwin') return join(home, 'Library/Application Support/Cursor/User');
  if (process.platform === 'win32') return join(env.APPDATA || join(home, 'AppData/Roaming'), 'Cursor/User');
  return join(env.XDG_CONFIG_HOME || join(home, '.config'), 'Cursor/User');
}

export const transcripts: HostTranscripts = {
  variables: ['CURSOR_CONFIG_DIR', 'CURSOR_DATA_DIR'],
  folder: ({ hostFolder }) => hostFolder,

  async list(surroundings) {
    const { hostFolder, home, env } = surroundings;
    const moved = [
      env.CURSOR_CONFIG_DIR,
      env.CURSOR_DATA_DIR,
      env.XDG_CONFIG_HOME && join(env.XDG_CONFIG_HOME, 'cursor'),
    ];
    const roots = [...new Set([hostFolder, ...moved.flatMap((root) => root || [])])];
    const [projects, subagents] = [new Map<string, string>(), new Set<string>()];
    const folderOf = memoize((slug: string) => folderOfProject(slug, home));
    const projectOf = (id: string): string | undefined => (projects.has(id) ? folderOf(projects.get(id)!) : undefined);

    const plain = roots.flatMap((root) =>
      entriesOf(join(root, 'projects')).flatMap(({ name }) =>
        filesIn(join(root, 'projects', name, 'agent-transcripts'), /\.jsonl$/, 2).flatMap((file) => {
          const id = basename(file, '.jsonl');
          if (basename(dirname(file)) === 'subagents') subagents.add(id);
          projects.set(id, name);
          return inFile(file, id, () => readTranscript(file, projectOf(id)));
        }),
      ),
    );
    const terminal = roots
      .flatMap((root) => filesIn(join(root, 'chats'), /^store\.db$/, 2))
      .flatMap((file) => {
        const id = basename(dirname(file));
        return inFile(file, id, () => readTerminalChat(file, () => projectOf(id)), `${file}-wal`);
      });
    const editor = await listEditorChats(editorFolder(surroundings), projectOf);
    const chats = new Map([...plain, ...editor, ...terminal].map((chat) => [chat.session_id, chat]));
    return [...chats.values()].filter(({ session_id }) => !subagents.has(session_id));
  },

  resume: (id) => ['cursor-agent', `--resume=${id}`],
};
