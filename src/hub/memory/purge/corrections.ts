// A correction has no text, but its hashes would confirm a guess at the words of a prompt that quoted a purged memory.
import { chunk } from 'es-toolkit';
import type { Db } from '../../db/tables.ts';
import { printsIn, wordPrintsOf } from '../../text/word-prints.ts';

/** Without `phrases`, any of the owners' corrections may be a quote. */
export async function dropQuotingCorrections(db: Db, owners: string[], phrases?: string[]): Promise<void> {
  for (const owner of owners) {
    const rows = await db.selectFrom('corrections').select(['id', 'words']).where('owner_id', '=', owner).execute();
    if (rows.length === 0) continue;
    const quotes = phrases?.map((phrase) => printsIn(wordPrintsOf(phrase, owner))).filter(({ length }) => length > 0);
    const isQuote = (words: string): boolean =>
      quotes?.some((prints) => prints.every((print) => words.includes(print))) ?? true;
    const ids = rows.filter(({ words }) => isQuote(words)).map(({ id }) => id);
    for (const some of chunk(ids, 500)) await db.deleteFrom('corrections').where('id', 'in', some).execute();
  }
}
