// Embeds passages and extracts their entities with a model, in the background. A passage is pending until it has a
// result, so there is no queue to lose in an outage, and a new embedding model makes every passage pending again.
import { chunk, partition } from 'es-toolkit';
import type { SelectQueryBuilder } from 'kysely';
import type { Backfill } from '../../../protocol/knowledge.ts';
import type { Log } from '../../../system/log.ts';
import { giveWay } from '../../db/give-way.ts';
import { holdPassages, transactOn } from '../../db/locks.ts';
import { countInSlices } from '../../db/slices.ts';
import type { Db, Tables } from '../../db/tables.ts';
import type { ModelError } from '../../models/endpoint.ts';
import { attempt, type Models } from '../../models/model.ts';
import { type EnrichmentTask, PROBE, type Result, tasksFor } from './enrichment-tasks.ts';
import { extractPendingEntities, type PassageText, passageTexts, writeGraph } from './entities.ts';
import { SkippedPassages } from './skipped-passages.ts';

/** How many passages one statement scans. Hooks wait for it. */
const WINDOW = 2000;
const BACKFILL_MS = 5000;

interface Pass {
  isOver(pass: Pass): boolean;
  /** Also the skipped passages whose retry is not due. */
  retriesAll: boolean;
  done: Record<EnrichmentTask['name'], number>;
  skips: number;
  problem?: ModelError;
}

export class Enricher {
  /** What went wrong in the last pass. */
  problem: string | undefined;
  private lastPass: Promise<unknown> = Promise.resolve();
  private callersWaiting = 0;
  private readonly skipped = new SkippedPassages();

  constructor(
    private readonly db: Db,
    private readonly models: () => Promise<Models>,
    private readonly log: Log,
  ) {}

  /** Yields to `backfill`, so that its caller sees the progress. */
  async catchUp(): Promise<void> {
    const before = this.problem;
    await this.pass({ isOver: () => this.callersWaiting > 0, retriesAll: false });
    if (this.problem && this.problem !== before) this.log(`postponed: ${this.problem}`);
  }

  /** Returns after a few seconds; the caller asks again while that makes progress. */
  async backfill(): Promise<Backfill> {
    const linked = await extractPendingEntities(this.db);
    this.callersWaiting++;
    const deadline = performance.now() + BACKFILL_MS;
    const isOver = ({ done, skips }: Pass): boolean =>
      done.embed + done.extract + skips > 0 && performance.now() > deadline;
    const { done, problem } = await this.pass({ isOver, retriesAll: true }).finally(() => this.callersWaiting--);
    const models = await this.models();
    const remaining = await this.countPending();
    return {
      linked,
      embedded: done.embed,
      extracted: done.extract,
      remaining,
      skipped: Math.min(remaining, this.skipped.count(tasksFor(models))),
      has_model: Boolean(models.chat ?? models.embedding),
      problem: problem?.message,
    };
  }

  async countPending(only?: EnrichmentTask['name']): Promise<number> {
    let count = 0;
    for (const task of tasksFor(await this.models()).filter(({ name }) => name === (only ?? name)))
      count += await countInSlices(this.db, 'passages', pendingPassages(this.db, task));
    return count;
  }

  private pass(options: Pick<Pass, 'isOver' | 'retriesAll'>): Promise<Pass> {
    const run = async (): Promise<Pass> => {
      const pass: Pass = { ...options, done: { embed: 0, extract: 0 }, skips: 0 };
      const tasks = tasksFor(await this.models());
      const retries = new Map<EnrichmentTask, PassageText[]>();
      for (const task of tasks) retries.set(task, await this.work(task, pass));
      // Last, so that they hold up no other passage.
      for (const [task, passages] of retries)
        for (const passage of passages) if (!(await this.process(task, [passage], pass))) break;
      // A skipped passage's problem stands until its retry.
      this.problem = pass.problem?.message ?? (this.skipped.count(tasks) > 0 ? this.problem : undefined);
      return pass;
    };
    return (this.lastPass = this.lastPass.then(run, run));
  }

  /** Returns the passages that were skipped earlier, and should be tried again. */
  private async work(task: EnrichmentTask, pass: Pass): Promise<PassageText[]> {
    const { db, skipped } = this;
    const [held, start] = [[] as PassageText[], performance.now()];
    for await (const ids of pendingBatches(db, task)) {
      const [old, fresh] = partition(await passageTexts(db, ids), (passage) => skipped.has(task, passage));
      held.push(...old);
      if (!(await this.process(task, fresh, pass))) return [];
    }
    skipped.prune(task, held, start);
    return skipped.toRetry(task, held, pass.retriesAll);
  }

  /** False if the task should stop for this pass. */
  private async process(task: EnrichmentTask, passages: PassageText[], pass: Pass): Promise<boolean> {
    if (pass.isOver(pass)) return false;
    if (passages.length === 0) return true;
    const { value: results, problem } = await attempt(task.run(passages));
    if (results) {
      await saveResults(this.db, task, passages, results);
      this.skipped.remove(task, passages);
      pass.done[task.name] += passages.length;
      return true;
    }
    // No status tells a bad text from a broken endpoint: Ollama answers 500 to both. A harmless text does.
    const isModelDown = problem?.fault === 'rate' || (await attempt(task.run([PROBE]))).problem !== undefined;
    if (isModelDown || passages.length === 1) pass.problem = problem;
    if (isModelDown) return false;
    if (passages.length === 1) {
      this.skipped.add(task, passages[0]!);
      pass.skips++;
    } else for (const passage of passages) if (!(await this.process(task, [passage], pass))) return false;
    return true;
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
    await giveWay();
  }
}

/** While the model worked, a memory may have been changed or purged, and its passage's id given to another. */
function saveResults(database: Db, task: EnrichmentTask, passages: PassageText[], results: Result[]): Promise<void> {
  return transactOn(database, ['graph'], async (db) => {
    const ids = passages.map(({ id }) => id);
    for (const current of await passageTexts(db, await holdPassages(db, ids))) {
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
