import { type RawBuilder, sql } from 'kysely';
import type { Postings, SessionIndex, TextIndex } from '../database.ts';

export const INDEX_TABLES = { notes: 'passage_index', documents: 'document_index', sessions: 'past_index' };

const distinctTerms = (text: RawBuilder<string>): RawBuilder<string[]> =>
  sql`array(select distinct term from unnest(string_to_array(translate(${text}, chr(10), ' '), ' ')) term where term <> '')`;

/** Arrays of the analyser's terms. PostgreSQL's own text search is not used, since it would split and stem again. */
export const gin: TextIndex = {
  async create(db, corpus) {
    const index = sql.id(INDEX_TABLES[corpus]);
    await sql`create table ${index} (
      passage_id bigint primary key references passages (id) on delete cascade,
      title_terms text[] collate "C" not null, terms text[] collate "C" not null)`.execute(db);
    // Each lookup reads the whole list of pending entries, so it is kept short.
    await sql`create index on ${index} using gin (terms) with (gin_pending_list_limit = 128)`.execute(db);
  },

  async add(db, corpus, isNew) {
    await sql`insert into ${sql.id(INDEX_TABLES[corpus])}
      select id, ${distinctTerms(sql`title_terms`)}, ${distinctTerms(sql`title_terms || ' ' || terms`)}
      from passages where ${isNew} and lane = ${corpus}`.execute(db);
  },

  // The rows go with their passages.
  async remove() {},

  async clear(db, corpus) {
    await sql`delete from ${sql.id(INDEX_TABLES[corpus])}`.execute(db);
  },

  async countTerms(db, table, changes) {
    const terms = sql.id(table);
    await sql`insert into ${terms} as counted (term, passages)
      select * from unnest(${changes.map(([term]) => term)}::text[], ${changes.map(([, change]) => change)}::bigint[])
      on conflict (term) do update set passages = counted.passages + excluded.passages`.execute(db);
    const decreased = changes.filter(([, change]) => change <= 0).map(([term]) => term);
    if (decreased.length === 0) return;
    await sql`delete from ${terms} where passages <= 0 and term = any(${decreased}::text[])`.execute(db);
  },

  async postings(db, corpus, terms) {
    const { rows } = await sql<Postings>`select found.*
      from unnest(${terms.map(({ term }) => term)}::text[], ${terms.map(({ withTitles = false }) => withTitles)}::boolean[])
      with ordinality as wanted (term, with_titles, place), lateral (
        select coalesce(json_agg(passage_id order by passage_id), '[]') as anywhere,
          coalesce(json_agg(passage_id) filter (where with_titles and wanted.term = any(title_terms)), '[]') as "inTitle"
        from ${sql.id(INDEX_TABLES[corpus])} where terms @> array[wanted.term]
      ) as found order by place`.execute(db);
    return rows;
  },
};

export const sessionGin: SessionIndex = {
  async create(db) {
    await sql`create table past_index (id bigint primary key, terms text[] collate "C" not null)`.execute(db);
    await sql`create index on past_index using gin (terms) with (gin_pending_list_limit = 128)`.execute(db);
  },

  async add(db, passages) {
    await sql`insert into past_index select id, string_to_array(terms, ' ')
      from unnest(${passages.map(([id]) => id)}::bigint[], ${passages.map(([, terms]) => terms)}::text[]) as given (id, terms)`.execute(
      db,
    );
  },

  async remove(db, ids) {
    await sql`delete from past_index where id = any(${ids}::bigint[])`.execute(db);
  },

  async clear(db) {
    await sql`delete from past_index`.execute(db);
  },

  async postings(db, terms) {
    const { rows } = await sql<{ ids: number[] }>`select
      (select coalesce(json_agg(id order by id), '[]') from past_index where terms @> array[wanted.term]) as ids
      from unnest(${terms}::text[]) with ordinality as wanted (term, place) order by place`.execute(db);
    return rows.map(({ ids }) => ids);
  },
};
