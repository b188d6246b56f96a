// The search index and what hangs on it. The conventions of `tables.ts` hold here too.
import type { Generated } from 'kysely';
import type { EntityType, Relation } from '../../protocol/knowledge.ts';
import type { Owned, Scoped } from './columns.ts';
import type { Corpus } from './corpora.ts';

export interface DerivedTables {
  // The search index, which is derived from `memories`.
  passages: Scoped & {
    id: Generated<number>;
    memory_id: string;
    kb_id: string;
    /** Which corpus it belongs to. */
    lane: Corpus;
    heading: string;
    start: number;
    end: number;
    length: number;
    title_terms: string;
    terms: string;
  };
  terms: { term: string; passages: number };
  index_totals: { analyser: number; passages: number; length: number };
  document_terms: DerivedTables['terms'];
  document_totals: { passages: number; length: number };

  // Derived from `passages`, and deleted with them.
  /** The files and commands that a note is tied to: see `Anchor`. */
  anchors: { passage_id: number; kind: string; name: string; key: string; weight: number };
  /** What one user's check found missing on one branch of a checkout. `moved_to` is empty for a name that is gone. */
  stale_names: Omit<Owned, 'id'> & {
    passage_id: number;
    repo: string;
    checkout: string;
    branch: string;
    /** 1 if it is from the latest check of the project's default branch. */
    is_default: number;
    name: string;
    moved_to: string;
    /** An anchor's `key` for that path. */
    moved_key: string;
  };
  /** A newer note that repeats or updates an older one. `similarity` is in hundredths. */
  note_links: {
    older_passage: number;
    newer_passage: number;
    older_id: string;
    newer_id: string;
    relation: 'repeats' | 'replaces' | 'updates';
    announced: 0 | 1;
    similarity: number;
  };
  /** Changes to the corpus statistics that are committed, and not yet added to them. JSON. */
  pending_counts: { counts: string };
  /** Notes that are not yet compared with the others. */
  uncompared_passages: { passage_id: number };
  /** Passages whose entities are not yet extracted. */
  unlinked_passages: { passage_id: number };
  mentions: { passage_id: number; key: string; name: string; type: EntityType; mode: Relation['mode'] };
  relations: {
    passage_id: number;
    from_key: string;
    type: string;
    to_key: string;
    evidence: string;
    mode: Relation['mode'];
  };
  /** The local model's vectors, packed: of each piece of the text, and of each cue. `seq` counts up, and is never reused. */
  passage_vectors: { passage_id: number; seq: number; text: string; cues: string };
  model_results: { passage_id: number; task: 'embed' | 'extract'; model: string; vector: string };
}
