/** Notes and documents are two corpora, each with its own index and statistics, so documents never affect how notes rank. */
export const CORPUS_TABLES = {
  notes: { terms: 'terms', totals: 'index_totals' },
  documents: { terms: 'document_terms', totals: 'document_totals' },
} as const;
export type Corpus = keyof typeof CORPUS_TABLES;
export type TermTable = (typeof CORPUS_TABLES)[Corpus]['terms'] | 'past_terms';
export const CORPORA = Object.keys(CORPUS_TABLES) as Corpus[];
