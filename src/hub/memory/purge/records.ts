// Takes a purged text out of what the hub has recorded: prompts, commands, proposals, tasks and the audit trail.
import { chunk } from 'es-toolkit';
import { type Kysely, sql } from 'kysely';
import { giveWay } from '../../db/give-way.ts';
import type { Db } from '../../db/tables.ts';

const BLANK = '[purged]';
const PAGE = 500;
/** Of the proposals that were decided, only a rejected lesson keeps its text. */
const HAS_TEXT = sql<boolean>`(status = 'proposed' or text != '')`;

type Quoted = (text: string) => boolean;
type AnyRow = Record<string, string>;
type Untyped = Kysely<Record<string, AnyRow>>;

/** `format` is that of the database, which may be an old backup. */
export async function dropQuotingRecords(db: Db, format: number, owners: string[], isQuoted: Quoted): Promise<void> {
  const find = (table: string, columns: string[]): Promise<string[][]> =>
    findRows(db as never, table, owners, (row) => columns.some((column) => row[column] && isQuoted(row[column])));

  for (const ids of await find('recalls', ['prompt'])) {
    await db.deleteFrom('recall_hits').where('recall_id', 'in', ids).execute();
    await db.deleteFrom('recalls').where('id', 'in', ids).execute();
  }
  await blankAuditedCommands(db, owners, isQuoted);
  if (format < 2) return;
  for (const ids of await find('observations', ['command', 'output']))
    await db.deleteFrom('observations').where('id', 'in', ids).execute();
  for (const ids of await find('proposals', ['title', 'text', 'change', 'lesson']))
    await db.deleteFrom('proposals').where('id', 'in', ids).where(HAS_TEXT).execute();
  if (format < 3) return;
  for (const ids of await find('deliveries', ['body']))
    await db.deleteFrom('deliveries').where('id', 'in', ids).execute();
  await blankEndedTasks(db, owners, isQuoted);
}

/** What the hooks recorded of a session, and the proposals from it. Those that were accepted are memories. */
export async function dropRecordsOfSession(
  db: Db,
  format: number,
  owner_id: string,
  session_id?: string,
): Promise<void> {
  if (!session_id) return;
  const same = { owner_id, session_id };
  const recalls = db
    .selectFrom('recalls')
    .select('id')
    .where((where) => where.and(same));
  await db.deleteFrom('recall_hits').where('recall_id', 'in', recalls).execute();
  await db
    .deleteFrom('recalls')
    .where((where) => where.and(same))
    .execute();
  if (format > 8)
    await db
      .deleteFrom('corrections')
      .where((where) => where.and(same))
      .execute();
  if (format < 2) return;
  await db
    .deleteFrom('observations')
    .where((where) => where.and(same))
    .execute();
  await db
    .deleteFrom('proposals')
    .where((where) => where.and(same))
    .where(HAS_TEXT)
    .execute();
}

/** Their ids, in batches. */
async function findRows(
  db: Untyped,
  table: string,
  owners: string[],
  test: (row: AnyRow) => boolean,
): Promise<string[][]> {
  // As an expression, which no index serves: SQLite would otherwise sort all of an owner's rows for each page.
  const page = db
    .selectFrom(table)
    .selectAll()
    .where(sql`owner_id || ''`, 'in', owners)
    .orderBy('id')
    .limit(PAGE);
  const found: string[] = [];
  for (let after: string | undefined = ''; after !== undefined;) {
    const rows: AnyRow[] = await page.where('id', '>', after).execute();
    found.push(...rows.filter(test).map(({ id }) => id!));
    after = rows.at(-1)?.id;
    if (rows.length === PAGE) await giveWay(db as never);
  }
  return chunk(found, PAGE);
}

/** The record stays, since it is the audit trail. */
async function blankAuditedCommands(db: Db, owners: string[], isQuoted: Quoted): Promise<void> {
  const commands = db.selectFrom('activities').select(['id', 'detail']).where('action', 'like', 'command.%');
  for (const { id, detail } of await commands.where('owner_id', 'in', owners).execute()) {
    const fields = JSON.parse(detail);
    if (!isQuoted(fields.command ?? '')) continue;
    await db
      .updateTable('activities')
      .set({ detail: JSON.stringify({ ...fields, command: BLANK }) })
      .where('id', '=', id)
      .execute();
  }
}

async function blankEndedTasks(db: Db, owners: string[], isQuoted: Quoted): Promise<void> {
  const tasks = db.selectFrom('tasks').select(['id', 'prompt', 'answer', 'reason']).where('ended_at', 'is not', null);
  const blanked = <Text extends string | null>(text: Text): Text | string => (text && isQuoted(text) ? BLANK : text);
  for (const { id, prompt, answer, reason } of await tasks.where('owner_id', 'in', owners).execute()) {
    if ([prompt, answer, reason].some((text) => blanked(text) !== text)) {
      const texts = { prompt: blanked(prompt), answer: blanked(answer), reason: blanked(reason) };
      await db.updateTable('tasks').set(texts).where('id', '=', id).execute();
    }
    const output = await db.selectFrom('task_output').select('text').where('task_id', '=', id).orderBy('seq').execute();
    if (isQuoted(output.map(({ text }) => text).join('')))
      await db.updateTable('task_output').set({ text: '' }).where('task_id', '=', id).execute();
  }
}
