// The editor's state.vscdb: a record for each chat, which lists its "bubbles", and one for each bubble.
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { attempt, once } from 'es-toolkit';
import { dirname, join } from 'pathe';
import { isTable, type Table, valueAt } from '../../../system/config-files/format.ts';
import { ForeignDatabase, type Snapshot } from '../../../system/foreign-sqlite/database.ts';
import { asText } from '../../hooks/payload.ts';
import { asked, decoded, said, SKIPPED, tableOf, tablesIn, textOfFile, timeOf } from '../../transcripts/records.ts';
import { filesIn, inDatabase, readEach } from '../../transcripts/sources.ts';
import type { Transcript, TranscriptEvent } from '../../transcripts/transcript.ts';
import { toolEvents } from './messages.ts';

const [TABLE, CHAT_PREFIX] = ['cursorDiskKV', 'composerData:'];
const [USER, AGENT] = [1, 2];

const valueOf = (snapshot: Snapshot, table: string, key: string): unknown =>
  decoded(snapshot.findOne(table, 'key', key)?.value);

function callEvents({ name, status, params, rawArgs, result, additionalData }: Table, at?: string): TranscriptEvent[] {
  const { output, exitCode, exitCodeV2, rejected } = tableOf(decoded(result));
  const verdict = tableOf(additionalData).status;
  if ((status !== 'completed' && status !== 'error') || rejected || verdict === 'rejected') return [];
  const input = { ...tableOf(decoded(rawArgs)), ...tableOf(decoded(params)) };
  // An exit code of 0 is left out.
  const exit_code = exitCodeV2 ?? exitCode ?? (verdict === 'success' ? 0 : undefined);
  return toolEvents(name, input, { exit_code, output, failed: status === 'error' }, at);
}

function bubbleEvents(bubble: unknown): TranscriptEvent[] {
  const { type, text, createdAt, timestamp, toolFormerData, isThought } = tableOf(bubble);
  const at = timeOf(createdAt ?? timestamp);
  if (type === USER) return asked(text, at);
  if (type !== AGENT) return SKIPPED;
  return [...said('message', !isThought && text, at), ...callEvents(tableOf(toolFormerData), at)];
}

/** Older chats do not name their folder. Each workspace's own database lists them. */
async function readWorkspaces(userFolder: string): Promise<Map<unknown, string>> {
  const folders = new Map<unknown, string>();
  for (const file of filesIn(join(userFolder, 'workspaceStorage'), /^state\.vscdb$/, 1)) {
    const { folder } = tableOf(decoded(textOfFile(join(dirname(file), 'workspace.json'))));
    const [, path] = attempt(() => fileURLToPath(asText(folder)!));
    if (!path) continue;
    const list = await new ForeignDatabase(file)
      .read((snapshot) => valueOf(snapshot, 'ItemTable', 'composer.composerData'))
      .catch(() => undefined);
    for (const { composerId } of tablesIn(tableOf(list).allComposers)) folders.set(composerId, path);
  }
  return folders;
}

async function* readChat(
  database: ForeignDatabase,
  id: string,
  findFolder: () => Promise<string | undefined>,
): AsyncGenerator<TranscriptEvent> {
  const chat = await database.read((snapshot) => {
    const row = snapshot.findOne(TABLE, 'key', CHAT_PREFIX + id);
    // A deleted chat keeps its key.
    return row?.value === null ? {} : decoded(row?.value);
  });
  if (!isTable(chat)) return yield* SKIPPED;
  const [inline, headers] = [tablesIn(chat.conversation), tablesIn(chat.fullConversationHeadersOnly)];
  if (chat.subagentInfo || id.startsWith('task-') || inline.length + headers.length === 0) return;
  const cwd = asText(valueAt(chat, ['workspaceIdentifier', 'uri', 'fsPath'])) ?? (await findFolder());
  yield { kind: 'setting', cwd, title: asText(chat.name), at: timeOf(chat.createdAt) };
  if (headers.length === 0) yield* inline.flatMap(bubbleEvents);
  yield* readEach(database, headers, (snapshot, { bubbleId }) =>
    bubbleEvents(valueOf(snapshot, TABLE, `bubbleId:${id}:${asText(bubbleId)}`)),
  );
}

export function listEditorChats(
  userFolder: string,
  projectOf: (id: string) => string | undefined,
): Promise<Transcript[]> {
  const database = new ForeignDatabase(join(userFolder, 'globalStorage/state.vscdb'));
  const workspaces = once(() => readWorkspaces(userFolder));
  return inDatabase(database, (snapshot) => {
    const modifiedMs = statSync(database.path).mtimeMs;
    // A chat's record can be megabytes, so this reads none. Saving one gives it a new rowid, and each bubble lengthens it.
    return snapshot.startingWith(TABLE, 'key', CHAT_PREFIX).map(({ key, rowid }) => {
      const [id, bytes] = [key.slice(CHAT_PREFIX.length), snapshot.bytesOf(TABLE, rowid)];
      const findFolder = async (): Promise<string | undefined> => (await workspaces()).get(id) ?? projectOf(id);
      return {
        source: `${database.path}#${id}`,
        session_id: id,
        stamp: `${rowid}:${bytes}`,
        modifiedMs,
        bytes,
        read: () => readChat(database, id, findFolder),
      };
    });
  });
}
