// OpenCode's databases. Version 1 has a row for each part of a message, and version 2 one for the whole message.
import { statSync } from 'node:fs';
import { join, resolve } from 'pathe';
import { isTable, type Table } from '../../../system/config-files/format.ts';
import { ForeignDatabase, type Row, type Snapshot } from '../../../system/foreign-sqlite/database.ts';
import { asText, lookUp, type ToolTable } from '../../hooks/payload.ts';
import { textIn } from '../../hooks/transcript.ts';
import {
  asked,
  decoded,
  planned,
  ran,
  said,
  SKIPPED,
  tableOf,
  tablesIn,
  timeOf,
  used,
  wordsIn,
} from '../../transcripts/records.ts';
import { filesIn, inDatabase, newestOfEach, readEach } from '../../transcripts/sources.ts';
import type { HostTranscripts, Transcript, TranscriptEvent } from '../../transcripts/transcript.ts';

const TOOLS: ToolTable = {
  bash: 'shell',
  shell: 'shell',
  read: 'read',
  write: 'edit',
  edit: 'edit',
  multiedit: 'edit',
  patch: 'edit',
  apply_patch: 'edit',
};
const USELESS_PARTS = wordsIn('reasoning step-start step-finish snapshot patch file agent subtask retry compaction');
const USELESS_MESSAGES = wordsIn('synthetic system skill compaction idle agent-switched model-switched');
const PLACEHOLDER_TITLE = /^New session - \d{4}-/;

interface Layout {
  sessions: string;
  messages: string;
  order: string;
  eventsOf(message: Row, data: Table, snapshot: Snapshot): TranscriptEvent[];
}

/** `opencode run` quotes an argument that has a space. */
function unquoted(text: string): string {
  const inner = text.slice(1, -1);
  const isQuoted = text.startsWith('"') && text.endsWith('"') && inner.includes(' ') && !/(?<!\\)"/.test(inner);
  return isQuoted ? inner.replaceAll('\\"', '"') : text;
}

function toolEvents(
  name: unknown,
  { status, input, output, content, error, metadata }: Table,
  at?: string,
): TranscriptEvent[] {
  if (status !== 'completed' && status !== 'error') return [];
  if (name === 'todowrite') return planned(tableOf(input).todos, 'content', at);
  // The first block is the tool's own. Others have the exit code, and what plugins add.
  const text = asText(output ?? tablesIn(content)[0]?.text ?? tableOf(error).message ?? error);
  const outcome = {
    exit_code: tableOf(metadata).exit,
    output: text?.replace(/^\(no output\)$/, ''),
    failed: status === 'error',
  };
  return used(lookUp(TOOLS, name), input, outcome, at);
}

function replyEvents(part: Table, agent: unknown, at?: string): TranscriptEvent[] {
  if (part.type === 'text')
    return part.synthetic || part.ignored ? [] : said(agent === 'plan' ? 'plan' : 'message', part.text, at);
  if (part.type === 'tool') return toolEvents(part.tool ?? part.name, tableOf(part.state), at);
  return USELESS_PARTS.has(part.type) ? [] : SKIPPED;
}

const VERSION_1: Layout = {
  sessions: 'session',
  messages: 'message',
  order: 'time_created',
  eventsOf({ id, time_created }, { role, agent, summary }, snapshot) {
    if (role !== 'user' && role !== 'assistant') return SKIPPED;
    // The summary that a compaction wrote.
    if (summary === true) return [];
    const at = timeOf(time_created);
    const [typed, events] = [[] as Table[], [] as TranscriptEvent[]];
    for (const rowid of snapshot.find('part', 'message_id', String(id), 'id')) {
      const part = tableOf(decoded(snapshot.row('part', rowid)?.data));
      if (role === 'assistant' || part.type !== 'text') events.push(...replyEvents(part, agent, at));
      else if (!part.synthetic && !part.ignored) typed.push(part);
    }
    return [...asked(unquoted(textIn(typed)), at), ...events];
  },
};

const VERSION_2: Layout = {
  sessions: 'session_v2',
  messages: 'session_message',
  order: 'seq',
  eventsOf({ type, time_created }, data) {
    const at = timeOf(time_created);
    if (type === 'user') return asked(unquoted(textIn(data.text)), at);
    if (type === 'assistant') return tablesIn(data.content).flatMap((part) => replyEvents(part, data.agent, at));
    if (type === 'shell')
      return ran(data.command, { exit_code: data.exit, output: tableOf(data.output).output ?? data.output }, at);
    if (type === 'location-switched') return [{ kind: 'setting', cwd: asText(tableOf(data.location).directory) }];
    return USELESS_MESSAGES.has(type) ? [] : SKIPPED;
  },
};

async function* readSession(
  database: ForeignDatabase,
  layout: Layout,
  setting: TranscriptEvent,
): AsyncGenerator<TranscriptEvent> {
  yield setting;
  const rowids = await database.read((snapshot) =>
    snapshot.find(layout.messages, 'session_id', setting.session_id!, layout.order),
  );
  yield* readEach(database, rowids, (snapshot, rowid) => {
    const message = snapshot.row(layout.messages, rowid);
    // Between two reads, a deleted row's number may have gone to another session.
    if (message && message.session_id !== setting.session_id) return [];
    const data = decoded(message?.data);
    return isTable(data) ? layout.eventsOf(message!, data, snapshot) : SKIPPED;
  });
}

function sessionsIn(database: ForeignDatabase, snapshot: Snapshot): Transcript[] {
  const eventCounts = new Map(Array.from(snapshot.rows('event_sequence'), (row) => [row.aggregate_id, row.seq]));
  const sessions: Omit<Transcript, 'bytes'>[] = [];
  for (const layout of [VERSION_1, VERSION_2])
    for (const { id, parent_id, directory, title, time_created, time_updated } of snapshot.rows(layout.sessions)) {
      if (typeof id !== 'string' || parent_id) continue;
      const name = PLACEHOLDER_TITLE.test(String(title)) ? undefined : asText(title);
      const setting: TranscriptEvent = {
        kind: 'setting',
        session_id: id,
        cwd: asText(directory),
        title: name,
        at: timeOf(time_created),
      };
      sessions.push({
        source: `${database.path}#${id}`,
        session_id: id,
        stamp: `${time_updated}:${eventCounts.get(id) ?? ''}`,
        modifiedMs: Number(time_updated) || 0,
        read: () => readSession(database, layout, setting),
      });
    }
  // An even share, since a session's true size takes reading it.
  const bytes = Math.ceil(statSync(database.path).size / sessions.length);
  return sessions.map((session) => ({ ...session, bytes }));
}

const folder: HostTranscripts['folder'] = ({ env, home }) =>
  resolve(env.XDG_DATA_HOME || join(home, '.local/share'), 'opencode');

export const transcripts: HostTranscripts = {
  variables: ['OPENCODE_DB'],
  folder,

  async list(surroundings) {
    const chosen = surroundings.env.OPENCODE_DB;
    const files = new Set(filesIn(folder(surroundings), /^opencode(-.+)?\.db$/));
    if (chosen) files.add(resolve(folder(surroundings), chosen));
    const databases = [...files].map((file) => new ForeignDatabase(file));
    const found = await Promise.all(
      databases.map((database) => inDatabase(database, (snapshot) => sessionsIn(database, snapshot))),
    );
    // Version 2 copies the sessions of version 1, which stay behind.
    return newestOfEach(found.flat());
  },

  resume: (id) => ['opencode', '--session', id],
};
