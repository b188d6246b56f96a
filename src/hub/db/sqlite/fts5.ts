import { sql } from 'kysely';
import type { SessionIndex, TextIndex } from '../database.ts';

const INDEXES = { notes: sql.id('passage_index'), documents: sql.id('document_index') };

/** The analyser has already made the terms, so FTS5 only splits them at spaces, and keeps no positions or sizes. */
export const fts5: TextIndex = {
  async create(db, corpus) {
    await sql`create virtual table ${INDEXES[corpus]} using fts5(
      title_terms, terms, content = 'passages', content_rowid = 'id', detail = column, columnsize = 0,
      tokenize = "ascii tokenchars '+#._'")`.execute(db);
  },

  async add(db, corpus, isNew) {
    await sql`insert into ${INDEXES[corpus]} (rowid, title_terms, terms)
      select id, title_terms, terms from passages where ${isNew} and lane = ${corpus}`.execute(db);
  },

  async remove(db, corpus, ids) {
    await sql`insert into ${INDEXES[corpus]} (${INDEXES[corpus]}, rowid, title_terms, terms)
      select 'delete', id, title_terms, terms from passages where id in (select value from json_each(${JSON.stringify(ids)}))
      and lane = ${corpus}`.execute(db);
  },

  async clear(db, corpus) {
    await sql`insert into ${INDEXES[corpus]} (${INDEXES[corpus]}) values ('delete-all')`.execute(db);
  },

  async countTerms(db, table, changes) {
    const terms = sql.id(table);
    const pairs = changes.map(([term, change]) => `${JSON.stringify(term)}:${change}`);
    await sql`insert into ${terms} (term, passages) select key, value from json_each(cast(${Buffer.from(`{${pairs.join()}}`)} as text)) where true
      on conflict (term) do update set passages = passages + excluded.passages`.execute(db);
    const decreased = changes.filter(([, change]) => change <= 0).map(([term]) => term);
    if (decreased.length === 0) return;
    await sql`delete from ${terms}
      where passages <= 0 and term in (select value from json_each(${JSON.stringify(decreased)}))`.execute(db);
  },

  // One row for each term: a row for each posting would spend its time crossing from wasm to JavaScript.
  async postings(db, corpus, terms) {
    const index = INDEXES[corpus];
    const phrases = JSON.stringify(terms.map(({ term, withTitles }) => [phraseOf(term), withTitles]));
    const { rows } = await sql<{ anywhere: string; in_title: string }>`select
      (select json_group_array(rowid) from ${index} where ${index} match phrase.value ->> 0) as anywhere,
      iif(phrase.value ->> 1,
        (select json_group_array(rowid) from ${index} where title_terms match phrase.value ->> 0), '[]') as in_title
      from json_each(${phrases}) as phrase order by phrase.key`.execute(db);
    return rows.map((row) => ({ anywhere: JSON.parse(row.anywhere), inTitle: JSON.parse(row.in_title) }));
  },
};

export const sessionFts5: SessionIndex = {
  async create(db) {
    await sql`create virtual table past_index using fts5(
      terms, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '+#._'")`.execute(db);
  },

  async add(db, passages) {
    await sql`insert into past_index (rowid, terms)
      select value ->> 0, value ->> 1 from json_each(cast(${Buffer.from(JSON.stringify(passages))} as text))`.execute(
      db,
    );
  },

  async remove(db, ids) {
    await sql`delete from past_index where rowid in (select value from json_each(${JSON.stringify(ids)}))`.execute(db);
  },

  async clear(db) {
    await sql`insert into past_index (past_index) values ('delete-all')`.execute(db);
  },

  async postings(db, terms) {
    const { rows } = await sql<{ ids: string }>`select
      (select json_group_array(rowid) from past_index where past_index match phrase.value) as ids
      from json_each(${JSON.stringify(terms.map(phraseOf))}) as phrase order by phrase.key`.execute(db);
    return rows.map(({ ids }) => JSON.parse(ids));
  },
};

function phraseOf(term: string): string {
  return `"${term.replaceAll('"', '""')}"`;
}
