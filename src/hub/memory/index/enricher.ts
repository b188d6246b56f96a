// Embeds passages and extracts their entities with a model, in the background. A passage is pending until it has a
// result, so there is no queue to lose in an outage, and a new embedding model makes every passage pending again.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { chunk } from 'es-toolkit';
import type { SelectQueryBuilder } from 'kysely';
import type { Backfill } from '../../../protocol/knowledge.ts';
import type { Log } from '../../../system/log.ts';
import { countRows } from '../../db/paging.ts';
import type { Db, Tables } from '../../db/tables.ts';
import type { ModelError } from '../../models/endpoint.ts';
import { attempt, type Models } from '../../models/model.ts';
import { type EnrichmentTask, type Result, tasksFor } from './enrichment-tasks.ts';
import { extractPendingEntities, type PassageText, passageTexts, writeGraph } from './entities.ts';

/** How many passages one statement scans. Hooks wait for it. */
const WINDOW = 2000;
const BACKFILL_MS = 5000;
/** After this many refusals in a row, the problem is the model and not the passages. */
const MAX_REFUSALS = 20;

interface Progress {
  done: Record<EnrichmentTask['name'], number>;
  problem?: ModelError;
}

export class Enricher {
  /** What went wrong in the last pass. */
  problem: string | undefined;
  private lastPass: Promise<unknown> = Promise.resolve();
  private callersWaiting = 0;
  /** Passages that a model refused, which only `backfill` retries. */
  private readonly refused = new Set<string>();

  constructor(
    private readonly db: Db,
    private readonly models: () => Promise<Models>,
    private readonly log: Log,
  ) {}

  /** Yields to `backfill`, so that its caller sees the progress. */
  async catchUp(): Promise<void> {
    const before = this.problem;
    await this.pass(() => this.callersWaiting > 0);
    if (this.problem && this.problem !== before) this.log(`postponed: ${this.problem}`);
  }

  /** Returns after a few seconds; the caller asks again while that makes progress. */
  async backfill(): Promise<Backfill> {
    const linked = await extractPendingEntities(this.db);
    this.refused.clear();
    this.callersWaiting++;
    const deadline = performance.now() + BACKFILL_MS;
    const isOver = ({ done }: Progress): boolean => done.embed + done.extract > 0 && performance.now() > deadline;
    const { done, problem } = await this.pass(isOver).finally(() => this.callersWaiting--);
    const { chat, embedding } = await this.models();
    return {
      linked,
      embedded: done.embed,
      extracted: done.extract,
      remaining: await this.countPending(),
      has_model: Boolean(chat ?? embedding),
      problem: problem?.message,
    };
  }

  async countPending(only?: EnrichmentTask['name']): Promise<number> {
    let count = 0;
    for (const task of tasksFor(await this.models()).filter(({ name }) => name === (only ?? name)))
      count += await countRows(pendingPassages(this.db, task));
    return count;
  }

  private pass(isOver: (progress: Progress) => boolean): Promise<Progress> {
    const run = async (): Promise<Progress> => {
      const progress: Progress = { done: { embed: 0, extract: 0 } };
      for (const task of tasksFor(await this.models())) await this.work(task, progress, isOver);
      this.problem = progress.problem?.message;
      return progress;
    };
    return (this.lastPass = this.lastPass.then(run, run));
  }

  private async work(task: EnrichmentTask, progress: Progress, isOver: (progress: Progress) => boolean): Promise<void> {
    const { db } = this;
    const markOf = ({ id, memory_id, version }: PassageText): string =>
      [task.name, task.model.id, id, memory_id, version].join();
    let refusals = 0;
    for await (const ids of pendingBatches(db, task)) {
      const queue = [(await passageTexts(db, ids)).filter((passage) => !this.refused.has(markOf(passage)))];
      for (const passages of queue) {
        if (isOver(progress)) return;
        if (passages.length === 0) continue;
        const { value: results, problem } = await attempt(task.run(passages));
        if (results) {
          await saveResults(db, task, passages, results);
          progress.done[task.name] += passages.length;
          refusals = 0;
        } else if (problem?.fault === 'input' && passages.length > 1) queue.push(...chunk(passages, 1));
        else {
          progress.problem = problem;
          if (problem?.fault !== 'input' || ++refusals === MAX_REFUSALS) return;
          this.refused.add(markOf(passages[0]!));
        }
      }
    }
  }
}

/** Any model's entities will do, but vectors must come from the current model. */
function pendingPassages(
  db: Db,
  { name, model, corpora }: EnrichmentTask,
): SelectQueryBuilder<Tables, 'passages', object> {
  return db
    .selectFrom('passages')
    .where('lane', 'in', corpora)
    .where(({ not, exists, selectFrom }) => {
      const results = selectFrom('model_results')
        .select('task')
        .whereRef('passage_id', '=', 'passages.id')
        .where('task', '=', name);
      return not(exists(name === 'embed' ? results.where('model', '=', model.id) : results));
    });
}

/** Newest first: what was just saved is what is searched for next. */
async function* pendingBatches(db: Db, task: EnrichmentTask): AsyncGenerator<number[]> {
  const newest = await db.selectFrom('passages').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
  for (let top = newest?.id ?? 0; top > 0; top -= WINDOW) {
    const rows = await pendingPassages(db, task)
      .select('id')
      .where('id', '<=', top)
      .where('id', '>', top - WINDOW)
      .orderBy('id', 'desc')
      .execute();
    yield* chunk(
      rows.map(({ id }) => id),
      task.batch,
    );
    await yieldToEventLoop();
  }
}

/** While the model worked, a memory may have been changed or purged, and its passage's id given to another. */
function saveResults(database: Db, task: EnrichmentTask, passages: PassageText[], results: Result[]): Promise<void> {
  return database.transaction().execute(async (db) => {
    for (const current of await passageTexts(
      db,
      passages.map(({ id }) => id),
    )) {
      const result = results[passages.findIndex(({ id, text }) => id === current.id && text === current.text)];
      if (!result) continue;
      const found = { model: task.model.id, vector: result.vector ?? '' };
      await db
        .insertInto('model_results')
        .values({ passage_id: current.id, task: task.name, ...found })
        .onConflict((conflict) => conflict.columns(['passage_id', 'task']).doUpdateSet(found))
        .execute();
      if (result.graph) await writeGraph(db, current.id, result.graph, 'model');
    }
  });
}
