// Models work after the write, never in it. A passage is owed until it has a result, so an outage loses nothing, and
// another embedding model finds every passage owed again.
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { chunk } from 'es-toolkit';
import type { SelectQueryBuilder } from 'kysely';
import type { Backfill } from '../../protocol/knowledge.ts';
import type { Hub } from '../context.ts';
import { countRows } from '../db/paging.ts';
import type { Db, Tables } from '../db/tables.ts';
import { linkPending, type PassageText, passageTexts, writeGraph } from '../knowledge/link.ts';
import type { ModelError } from './endpoint.ts';
import { attempt } from './model.ts';
import { type Result, type Task, tasksFor } from './tasks.ts';

/** Passages looked through in one statement, which hooks wait behind. */
const WINDOW = 2000;
const SHARE_MS = 5000;
/** After this many in a row, the fault is hardly the passages'. */
const MAX_REFUSALS = 20;

interface Progress {
  done: Record<Task['name'], number>;
  problem?: ModelError;
}

export class Enricher {
  /** What went wrong in the last pass. */
  problem: string | undefined;
  private turn: Promise<unknown> = Promise.resolve();
  private callersWaiting = 0;
  /** Passages that a model refused, which only `backfill` offers it again. */
  private readonly refused = new Set<string>();

  constructor(private readonly hub: Pick<Hub, 'db' | 'models' | 'log'>) {}

  /** Steps aside for `backfill`, so that its caller sees the progress. */
  async catchUp(): Promise<void> {
    const before = this.problem;
    await this.pass(() => this.callersWaiting > 0);
    if (this.problem && this.problem !== before) this.hub.log(`put off: ${this.problem}`);
  }

  /** Returns after a few seconds; the caller asks again while that makes progress. */
  async backfill(): Promise<Backfill> {
    const linked = await linkPending(this.hub.db);
    this.refused.clear();
    this.callersWaiting++;
    const deadline = performance.now() + SHARE_MS;
    const isOver = ({ done }: Progress): boolean => done.embed + done.extract > 0 && performance.now() > deadline;
    const { done, problem } = await this.pass(isOver).finally(() => this.callersWaiting--);
    const { chat, embedding } = await this.hub.models();
    return {
      linked,
      embedded: done.embed,
      extracted: done.extract,
      remaining: await this.remaining(),
      has_model: Boolean(chat ?? embedding),
      problem: problem?.message,
    };
  }

  async remaining(only?: Task['name']): Promise<number> {
    let count = 0;
    for (const task of tasksFor(await this.hub.models()).filter(({ name }) => name === (only ?? name)))
      count += await countRows(owed(this.hub.db, task));
    return count;
  }

  private pass(isOver: (progress: Progress) => boolean): Promise<Progress> {
    const run = async (): Promise<Progress> => {
      const progress: Progress = { done: { embed: 0, extract: 0 } };
      for (const task of tasksFor(await this.hub.models())) await this.work(task, progress, isOver);
      this.problem = progress.problem?.message;
      return progress;
    };
    return (this.turn = this.turn.then(run, run));
  }

  private async work(task: Task, progress: Progress, isOver: (progress: Progress) => boolean): Promise<void> {
    const { db } = this.hub;
    const markOf = ({ id, memory_id, version }: PassageText): string =>
      [task.name, task.model.id, id, memory_id, version].join();
    let refusals = 0;
    for await (const ids of owedBatches(db, task)) {
      const queue = [(await passageTexts(db, ids)).filter((passage) => !this.refused.has(markOf(passage)))];
      for (const passages of queue) {
        if (isOver(progress)) return;
        if (passages.length === 0) continue;
        const { value: results, problem } = await attempt(task.run(passages));
        if (results) {
          await keep(db, task, passages, results);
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

/** Entities that one model found are as good as another's, but vectors are not. */
function owed(db: Db, { name, model, lanes }: Task): SelectQueryBuilder<Tables, 'passages', object> {
  return db
    .selectFrom('passages')
    .where('lane', 'in', lanes)
    .where(({ not, exists, selectFrom }) => {
      const results = selectFrom('model_results')
        .select('task')
        .whereRef('passage_id', '=', 'passages.id')
        .where('task', '=', name);
      return not(exists(name === 'embed' ? results.where('model', '=', model.id) : results));
    });
}

/** Newest first: what was just saved is what is searched for next. */
async function* owedBatches(db: Db, task: Task): AsyncGenerator<number[]> {
  const newest = await db.selectFrom('passages').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
  for (let top = newest?.id ?? 0; top > 0; top -= WINDOW) {
    const rows = await owed(db, task)
      .select('id')
      .where('id', '<=', top)
      .where('id', '>', top - WINDOW)
      .orderBy('id', 'desc')
      .execute();
    yield* chunk(
      rows.map(({ id }) => id),
      task.batch,
    );
    await letOthersRun();
  }
}

/** While the model worked, a memory may have been changed or purged, and its passage's id given to another. */
function keep(database: Db, task: Task, passages: PassageText[], results: Result[]): Promise<void> {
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
