// The signs of all stored vectors, in memory. It only shortlists: the database has the last word on what a passage is,
// and on who may see it.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { sumBy } from 'es-toolkit';
import { isPlaceless, isPlainFolder } from '../../../protocol/fields.ts';
import type { Corpus } from '../../db/corpora.ts';
import type { Db, Row } from '../../db/tables.ts';
import type { View } from '../../memory/scopes.ts';
import { WIDTH } from '../../models/local/layout.ts';
import { unpackVectors } from '../../models/vectors.ts';
import { roughlyNearest } from './rough-filter.ts';
import { SIGN_BYTES, similarityAt, similarityTable, writeSigns } from './signs.ts';

/** How many rows one statement reads. Hooks wait for it. */
const PAGE = 200;
const GONE = 0;
const ROUGH = { fromVectors: 30_000, candidatesForEach: 100 };

type Place = Pick<Row<'passages'>, 'kb_id' | 'repo' | 'branch' | 'lane'>;

/** A row of `passage_vectors` that is near the query. */
export interface Near {
  seq: number;
  /** Call it if the row turns out to be deleted. */
  drop(): void;
}

/** The vectors of one place. Those of one row are neighbours. */
class Partition {
  count = 0;
  signs = new Uint8Array(SIGN_BYTES);
  seqs = new Float64Array(1);

  constructor(readonly place: Place) {}

  add(seq: number, vector: Int8Array): void {
    if (this.count === this.seqs.length) this.grow();
    writeSigns(vector, this.signs, SIGN_BYTES * this.count);
    this.seqs[this.count++] = seq;
  }

  drop(first: number): void {
    const seq = this.seqs[first];
    for (let index = first; index < this.count && this.seqs[index] === seq; index++) this.seqs[index] = GONE;
  }

  private grow(): void {
    const [signs, seqs] = [new Uint8Array(2 * this.signs.length), new Float64Array(2 * this.seqs.length)];
    signs.set(this.signs);
    seqs.set(this.seqs);
    Object.assign(this, { signs, seqs });
  }
}

export class SignIndex {
  private readonly partitions = new Map<string, Partition>();
  private lastSeq = 0;
  private reading?: Promise<void>;

  constructor(private readonly db: Db) {}

  /** Reads the vectors that any hub has stored since. A large store's first reading takes seconds. */
  catchUp(): Promise<void> {
    const readAll = async (): Promise<void> => {
      while (await this.readPage()) await yieldToEventLoop();
    };
    return (this.reading ??= readAll().finally(() => (this.reading = undefined)));
  }

  /** Nearest first. */
  nearest(vector: Float32Array, view: View, corpus: Corpus, count: number): Near[] {
    const table = similarityTable(vector);
    const best: { similarity: number; partition: Partition; first: number }[] = [];
    const partitions = [...this.partitions.values()].filter(({ place }) => isInView(place, view, corpus));
    const wanted = count * ROUGH.candidatesForEach;
    const isLarge = sumBy(partitions, (partition) => partition.count) > Math.max(ROUGH.fromVectors, wanted);
    const lists = partitions.map((partition) => partition.signs.subarray(0, SIGN_BYTES * partition.count));
    const candidates = isLarge ? roughlyNearest(vector, lists, wanted) : undefined;
    let least = -Infinity;
    for (const [number, partition] of partitions.entries()) {
      const { signs, seqs, count: end } = partition;
      let index = 0;
      for (let first of candidates?.[number] ?? seqs.subarray(0, end).keys()) {
        if (first < index || seqs[first] === GONE) continue;
        while (seqs[first - 1] === seqs[first]) first--;
        let similarity = -Infinity;
        for (index = first; index < end && seqs[index] === seqs[first]; index++)
          similarity = Math.max(similarity, similarityAt(table, signs, SIGN_BYTES * index));
        if (similarity <= least) continue;
        best.splice(best.findLastIndex((other) => other.similarity >= similarity) + 1, 0, {
          similarity,
          partition,
          first,
        });
        if (best.length > count) least = best.pop()!.similarity;
      }
    }
    return best.map(({ partition, first }) => ({ seq: partition.seqs[first]!, drop: () => partition.drop(first) }));
  }

  /** Returns whether there may be more. */
  private async readPage(): Promise<boolean> {
    const rows = await this.db
      .selectFrom('passage_vectors')
      .innerJoin('passages', 'passages.id', 'passage_vectors.passage_id')
      .select(['seq', 'text', 'cues', 'kb_id', 'repo', 'branch', 'lane'])
      .where('seq', '>', this.lastSeq)
      .orderBy('seq')
      .limit(PAGE)
      .execute();
    for (const { seq, text, cues, ...place } of rows) {
      const key = JSON.stringify(place);
      const partition = this.partitions.get(key) ?? new Partition(place);
      this.partitions.set(key, partition);
      for (const packed of [text, cues]) for (const vector of unpackVectors(packed, WIDTH)) partition.add(seq, vector);
      this.lastSeq = seq;
    }
    return rows.length === PAGE;
  }
}

function isInView({ kb_id, repo, branch, lane }: Place, view: View, corpus: Corpus): boolean {
  const isOfProject = isPlaceless(view) ? isPlainFolder(repo) : [...view.repos, ...(view.parents ?? [])].includes(repo);
  const isHere = (!repo || isOfProject) && (!branch || branch === view.branch);
  return (
    lane === corpus && view.kbs.includes(kb_id) && (view.everyScope ? (view.onlyRepos?.includes(repo) ?? true) : isHere)
  );
}
