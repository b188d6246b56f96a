import { sql } from 'kysely';
import type { TextIndex } from './database.ts';

/** The analyser has already made the terms, so FTS5 only splits them at spaces, and keeps no positions or sizes. */
export const fts5: TextIndex = {
  async create(db) {
    await sql`create virtual table passage_index using fts5(
      title_terms, terms, content = 'passages', content_rowid = 'id', detail = column, columnsize = 0,
      tokenize = "ascii tokenchars '+#._'")`.execute(db);
  },

  async add(db, passageIds) {
    await sql`insert into passage_index (rowid, title_terms, terms)
      select id, title_terms, terms from passages
      where id in (select value from json_each(${JSON.stringify(passageIds)}))`.execute(db);
  },

  async remove(db, memoryId) {
    await sql`insert into passage_index (passage_index, rowid, title_terms, terms)
      select 'delete', id, title_terms, terms from passages where memory_id = ${memoryId}`.execute(db);
  },

  async clear(db) {
    await sql`insert into passage_index (passage_index) values ('delete-all')`.execute(db);
  },

  async countTerms(db, changes) {
    const pairs = [...changes].map(([term, change]) => `${JSON.stringify(term)}:${change}`);
    await sql`insert into terms (term, passages) select key, value from json_each(${`{${pairs.join()}}`}) where true
      on conflict (term) do update set passages = passages + excluded.passages`.execute(db);
    const lessened = [...changes].filter(([, change]) => change <= 0).map(([term]) => term);
    if (lessened.length === 0) return;
    await sql`delete from terms
      where passages <= 0 and term in (select value from json_each(${JSON.stringify(lessened)}))`.execute(db);
  },

  // One row for each term: a row for each posting would spend its time crossing from wasm to JavaScript.
  async postings(db, terms) {
    const phrases = JSON.stringify(terms.map((term) => `"${term.replaceAll('"', '""')}"`));
    const { rows } = await sql<{ anywhere: string; in_title: string }>`select
      (select json_group_array(rowid) from passage_index where passage_index match phrase.value) as anywhere,
      (select json_group_array(rowid) from passage_index where title_terms match phrase.value) as in_title
      from json_each(${phrases}) as phrase order by phrase.key`.execute(db);
    return rows.map((row) => ({ anywhere: JSON.parse(row.anywhere), inTitle: JSON.parse(row.in_title) }));
  },
};
