// The terminal agent's store.db: JSON messages kept by their hash, and a protobuf root that lists them in order.
import { fileURLToPath } from 'node:url';
import { attempt } from 'es-toolkit';
import { dirname, join } from 'pathe';
import { type Table, valueAt } from '../../../system/config-files/format.ts';
import { ForeignDatabase, type Row, type Snapshot } from '../../../system/foreign-sqlite/database.ts';
import { asText } from '../../hooks/payload.ts';
import { textIn } from '../../hooks/transcript.ts';
import { decoded, said, SKIPPED, tableOf, tablesIn, textOfFile, timeOf } from '../../transcripts/records.ts';
import { readEach } from '../../transcripts/sources.ts';
import type { TranscriptEvent } from '../../transcripts/transcript.ts';
import { promptEvents, toolEvents } from './messages.ts';

const [MESSAGE_FIELD, WORKSPACE_FIELD] = [1, 9];
const SHELL_REPORT = /^Exit code: (-?\d+)\n+(?:Command output:\n+```\n([^]*)\n```)?/;

/** The values of one length-delimited field of a protobuf message. */
function protobufField(message: Buffer, number: number): Buffer[] {
  const values: Buffer[] = [];
  let at = 0;
  function varint(): number {
    let value = 0;
    for (let scale = 1; at < message.length; scale *= 128) {
      value += (message[at]! & 0x7f) * scale;
      if (message[at++]! < 0x80) break;
    }
    return value;
  }
  while (at < message.length) {
    const tag = varint();
    const type = tag % 8;
    const value = type === 0 || type === 2 ? varint() : 0;
    const length = [0, 8, value][type] ?? 4;
    if (tag === number * 8 + 2) values.push(message.subarray(at, at + length));
    at += length;
  }
  return values;
}

const messageIn = (blob: Row | undefined): Table => tableOf(decoded(blob?.data));
const isSummary = (message: Table): boolean => Boolean(valueAt(message, ['providerOptions', 'cursor', 'isSummary']));

/** A summary takes the place of messages in the root, but their blobs stay, in the order that they were written. */
function rowidsOfMessages(snapshot: Snapshot, root: Buffer): number[] {
  const listed = protobufField(root, MESSAGE_FIELD).map(
    (id) => snapshot.find('blobs', 'id', id.toString('hex'))[0] ?? 0,
  );
  // It follows the system prompt and the description of the machine.
  const summary = listed.slice(0, 4).find((rowid) => isSummary(messageIn(snapshot.row('blobs', rowid))));
  if (!summary) return listed;
  const earlier: number[] = [];
  for (const { rowid, data } of snapshot.rows('blobs')) {
    if (rowid >= summary) break;
    if (Buffer.isBuffer(data) && data.toString('latin1', 0, 2) === '{"') earlier.push(rowid);
  }
  return [...earlier, ...listed.filter((rowid) => rowid > summary)];
}

function resultEvents(call: Table | undefined, { result }: Table, message: Table): TranscriptEvent[] {
  const report = tableOf(valueAt(message, ['providerOptions', 'cursor', 'highLevelToolCallResult', 'output']));
  if (report.rejected) return [];
  const [, code, output = code ? '' : result] = SHELL_REPORT.exec(textIn(result)) ?? [];
  return toolEvents(call?.toolName, call?.args, { exit_code: Number(code), output, failed: Boolean(report.error) });
}

export async function* readTerminalChat(
  file: string,
  project: () => string | undefined,
): AsyncGenerator<TranscriptEvent> {
  const database = new ForeignDatabase(file);
  const { meta, rowids, workspace } = await database.read((snapshot) => {
    const fields = tableOf(decoded(Buffer.from(String(snapshot.findOne('meta', 'key', '0')?.value), 'hex')));
    const blob = snapshot.findOne('blobs', 'id', asText(fields.latestRootBlobId) ?? '')?.data;
    const root = Buffer.isBuffer(blob) ? blob : Buffer.alloc(0);
    return {
      meta: fields,
      rowids: rowidsOfMessages(snapshot, root),
      workspace: protobufField(root, WORKSPACE_FIELD)[0],
    };
  });
  if (meta.subagentInfo) return;
  const beside = tableOf(decoded(textOfFile(join(dirname(file), 'meta.json'))));
  const cwd = asText(beside.cwd) ?? attempt(() => fileURLToPath(String(workspace)))[1] ?? project();
  yield {
    kind: 'setting',
    cwd,
    title: meta.name === 'New Agent' ? undefined : asText(meta.name),
    at: timeOf(meta.createdAt),
  };

  const calls = new Map<unknown, Table>();
  for await (const message of readEach(database, rowids, (snapshot, rowid) => [
    messageIn(snapshot.row('blobs', rowid)),
  ])) {
    const { role, content } = message;
    if (role === 'system' || isSummary(message)) continue;
    if (role === 'user') {
      const described = !cwd && /^Workspace Path: (.+)$/m.exec(textIn(content))?.[1];
      if (described) yield { kind: 'setting', cwd: described };
      yield* promptEvents(content);
    } else if (role === 'assistant') {
      yield* said(
        'message',
        typeof content === 'string' ? content : tablesIn(content).filter(({ type }) => type === 'text'),
      );
      for (const part of tablesIn(content)) if (part.type === 'tool-call') calls.set(part.toolCallId, part);
    } else if (role === 'tool') {
      for (const part of tablesIn(content)) {
        yield* resultEvents(calls.get(part.toolCallId), part, message);
        calls.delete(part.toolCallId);
      }
    } else yield* SKIPPED;
  }
}
