// Takes a forgotten session, or the quotes of a purged memory, out of the live database or a copy of it.
import type { Quotes } from '../../../system/quotes.ts';
import { giveWay } from '../../db/give-way.ts';
import type { Db } from '../../db/tables.ts';
import { dropOutdatedIndex, PassageWriter } from './passage-writer.ts';
import { passagesIn } from './rows.ts';

export async function eraseSession(db: Db, id: string): Promise<void> {
  await dropOutdatedIndex(db);
  const session = await db.deleteFrom('past_sessions').where('id', '=', id).returningAll().executeTakeFirst();
  if (!session) return;
  const writer = new PassageWriter(db);
  const passages = await passagesIn(db, session.number).select('id').execute();
  await writer.remove(
    passages.map((passage) => passage.id),
    session.pending !== 'terms',
  );
  await writer.flush();
  await db.deleteFrom('past_files').where('session', '=', session.number).execute();
}

/** Stars out each quote, and keeps the rest of its passage. */
export async function blankQuotes(db: Db, owners: string[], quotes: Quotes): Promise<void> {
  await dropOutdatedIndex(db);
  const blanked = (text: string): string => {
    const bytes = Buffer.from(text);
    quotes.blank(bytes);
    return quotes.areIn(bytes.toString()) ? '***' : bytes.toString();
  };
  const sessions = db
    .selectFrom('past_sessions')
    .select(['number', 'title', 'pending'])
    .where('owner_id', 'in', owners);
  for (const { number, title, pending } of await sessions.execute()) {
    await giveWay(db);
    const files = await db.selectFrom('past_files').select('path').where('session', '=', number).execute();
    for (const { path } of files.filter((file) => quotes.areIn(file.path)))
      await db.deleteFrom('past_files').where('session', '=', number).where('path', '=', path).execute();
    const quoting = (await passagesIn(db, number).selectAll().execute()).filter(({ text }) => quotes.areIn(text));
    if (quoting.length === 0 && !quotes.areIn(title)) continue;
    const writer = new PassageWriter(db);
    await writer.remove(
      quoting.map(({ id }) => id),
      pending !== 'terms',
    );
    writer.add(
      quoting.map((passage) => ({ ...passage, text: blanked(passage.text) })),
      pending !== 'terms',
    );
    await writer.flush();
    await db
      .updateTable('past_sessions')
      .set({ title: blanked(title), pending: pending ?? 'vectors' })
      .where('number', '=', number)
      .execute();
  }
}
