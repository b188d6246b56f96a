// Cursor's chats. The editor and the terminal agent each have a database, and both also write a transcript.
// That has no tool's result, so it is read only for a chat that no database has.
import { memoize } from 'es-toolkit';
import { basename, dirname, join } from 'pathe';
import { textIn } from '../../hooks/transcript.ts';
import { jsonLines } from '../../transcripts/json-lines.ts';
import { said, SKIPPED, tableOf, tablesIn } from '../../transcripts/records.ts';
import { entriesOf, filesIn, inFile } from '../../transcripts/sources.ts';
import type { HostTranscripts, Surroundings, Transcript, TranscriptEvent } from '../../transcripts/transcript.ts';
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
      // The marker stands for a thought.
      yield* said('message', textIn(content).replace(/\[REDACTED\]$/, ''));
      for (const { name, input } of tablesIn(content)) yield* toolEvents(name, input, {});
    } else if (type !== 'turn_ended') yield* SKIPPED;
  }
}

/** The databases change with Cursor's versions, so one that gives no prompt falls back on the transcript. */
function withFallback(chat: Transcript, plain: Transcript | undefined): Transcript {
  if (!plain) return chat;
  async function* read(): AsyncGenerator<TranscriptEvent> {
    let hasPrompt = false;
    for await (const event of chat.read()) {
      hasPrompt ||= event.kind === 'prompt';
      yield event;
    }
    if (!hasPrompt) yield* plain!.read();
  }
  return { ...chat, stamp: `${chat.stamp} ${plain.stamp}`, modifiedMs: plain.modifiedMs, read };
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
  otherFolder: editorFolder,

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
    const chats = new Map(plain.map((chat) => [chat.session_id, chat]));
    for (const chat of [...editor, ...terminal])
      chats.set(chat.session_id, withFallback(chat, chats.get(chat.session_id)));
    return [...chats.values()].filter(({ session_id }) => !subagents.has(session_id));
  },

  resume: (id) => ['cursor-agent', `--resume=${id}`],
};
