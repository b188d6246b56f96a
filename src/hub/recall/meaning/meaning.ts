// Gives a query its vector, if the local model can in time. Whatever goes wrong here, recall goes on by words.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { messageOf } from '../../../protocol/errors.ts';
import type { Backfill, LocalModelUse } from '../../../protocol/knowledge.ts';
import type { Log } from '../../../system/log.ts';
import { within } from '../../../system/time.ts';
import type { Database } from '../../db/database.ts';
import type { Db } from '../../db/tables.ts';
import { countUnembedded, embedSomePassages } from '../../memory/history/pending.ts';
import { Vectoriser } from '../../memory/index/vectoriser.ts';
import type { Embedder } from '../../models/local/current-model.ts';
import { SessionSigns } from './session-signs.ts';
import { SignIndex } from './sign-index.ts';

/** A hook has little time: 64 tokens take about two thirds of an empty Node's start. */
const BUDGETS = {
  hook: { maxTokens: 64, modelMs: 400, indexMs: 25 },
  request: { maxTokens: 128, modelMs: 5000, indexMs: 3000 },
};
const LATEST_PROMPTS = 20;
const BACKFILL_MS = 5000;

export interface QueryMeaning {
  vector: Float32Array;
  index: SignIndex;
  sessions: SessionSigns;
}

export class Meaning {
  private readonly db: Db;
  private readonly index: SignIndex;
  private readonly sessions: SessionSigns;
  private lastBatch: Promise<unknown> = Promise.resolve();
  readonly vectoriser: Vectoriser;
  private readonly bySubject = new WeakMap<object, Promise<QueryMeaning | undefined>>();
  private wasAvailable = false;
  /** For each of the latest prompts, whether it had to do without its vector. */
  private readonly wereLate: boolean[] = [];

  constructor(
    { db, urgentDb }: Pick<Database, 'db' | 'urgentDb'>,
    private readonly model: () => Promise<Embedder | undefined>,
    /** Called when the model has appeared, as after its download. */
    private readonly onAvailable: () => void,
    private readonly log: Log,
  ) {
    this.db = db;
    this.index = new SignIndex(urgentDb);
    this.sessions = new SessionSigns(urgentDb);
    this.vectoriser = new Vectoriser(db);
  }

  /** Never rejects. Start it before the search by words, which it then overlaps. */
  async of(text: string, purpose: keyof typeof BUDGETS): Promise<QueryMeaning | undefined> {
    const { maxTokens, modelMs, indexMs } = BUDGETS[purpose];
    const model = await this.currentModel();
    if (!model || text.trim() === '') return undefined;
    const failed = (error: unknown): undefined => void this.log(`by words alone: ${messageOf(error)}`);
    const [vector] = await Promise.all([
      within(modelMs, model.embed(text, { maxTokens, urgent: true }).catch(failed)),
      within(indexMs, this.readSigns().catch(failed)),
    ]);
    if (purpose === 'hook') this.wereLate.push(!vector);
    if (this.wereLate.length > LATEST_PROMPTS) this.wereLate.shift();
    return vector && { vector, index: this.index, sessions: this.sessions };
  }

  /** `of`, for a hook. All who ask about one subject share its vector. */
  ofSubject(subject: { text: string }): Promise<QueryMeaning | undefined> {
    if (!this.bySubject.has(subject)) this.bySubject.set(subject, this.of(subject.text, 'hook'));
    return this.bySubject.get(subject)!;
  }

  async status(): Promise<LocalModelUse> {
    const in_use = (await this.currentModel()) !== undefined;
    const pending = in_use ? await this.countPending() : 0;
    return { in_use, pending, prompts: this.wereLate.length, late: this.wereLate.filter(Boolean).length };
  }

  /** At the start of a session, so that its first prompt finds the model loaded. */
  warmUp(): void {
    void this.of('memory', 'request');
  }

  /** Embeds what is pending, if there is a model. A memory that is saved meanwhile goes before past sessions. */
  async catchUp(isOver: () => boolean, inBackground?: Embedder): Promise<void> {
    for (let current; !isOver() && (current = await this.currentModel()); await yieldToEventLoop()) {
      const model = inBackground ?? current;
      await this.vectoriser.catchUp(model, isOver);
      if (isOver() || !(await this.embedSessions(model))) return;
    }
  }

  /** Returns after a few seconds; the caller asks again while that makes progress. */
  async backfill(): Promise<Pick<Backfill, 'embedded' | 'remaining' | 'problem'> | undefined> {
    if (!(await this.currentModel())) return undefined;
    const [before, deadline] = [await this.countPending(), performance.now() + BACKFILL_MS];
    this.vectoriser.restart({ isThorough: true });
    const problem = await this.catchUp(() => performance.now() > deadline).then(() => undefined, messageOf);
    await this.readSigns();
    // The background job may have done some of them.
    const remaining = await this.countPending();
    return { embedded: Math.max(0, before - remaining), remaining, problem };
  }

  /** Callers take turns, or both would embed the same passages. */
  private embedSessions(model: Embedder): Promise<boolean> {
    const batch = this.lastBatch.then(() => embedSomePassages(this.db, model));
    this.lastBatch = batch.catch(() => {});
    return batch;
  }

  private async countPending(): Promise<number> {
    return (await this.vectoriser.countPending()) + (await countUnembedded(this.db));
  }

  private async readSigns(): Promise<void> {
    await this.index.catchUp();
    await this.sessions.catchUp();
  }

  private async currentModel(): Promise<Embedder | undefined> {
    const model = await this.model();
    if (model && !this.wasAvailable) this.onAvailable();
    this.wasAvailable = model !== undefined;
    return model;
  }
}
