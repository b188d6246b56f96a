// Sends drafts in small batches, one at a time.
import type { HubClient } from '../../../client/hub-client.ts';
import { MemhubError } from '../../../protocol/errors.ts';
import { HISTORY_LIMITS, type SavedSession, type SessionDraft } from '../../../protocol/history.ts';
import { BATCH_BYTES, sizeOf } from './drafts.ts';

/** What storing a session and a file costs the hub, in bytes of text. */
const WEIGHT = { session: 2000, file: 30 };

/** An error if the hub refused the draft. */
export type Receipt = SavedSession['status'] | Error;

interface Waiting {
  draft?: SessionDraft;
  done(receipt: Receipt): void;
}

export class Sender {
  private batch: Waiting[] = [];
  private size = 0;
  private sending = Promise.resolve();

  constructor(
    private readonly hub: HubClient,
    /** Whether the next batch is read while the hub stores one, which takes two cores. */
    private readonly readsAhead: boolean,
  ) {}

  async add(draft: SessionDraft, done: Waiting['done']): Promise<void> {
    const size = sizeOf(draft) + WEIGHT.session + WEIGHT.file * draft.files.length;
    if (this.size + size > BATCH_BYTES || this.batch.length >= HISTORY_LIMITS.sessions) await this.sendBatch();
    this.batch.push({ draft, done });
    this.size += size;
  }

  /** Calls back once all that was added before is stored. */
  after(done: () => void): void {
    this.batch.push({ done });
  }

  /** Throws if the hub has failed. */
  async flush(): Promise<void> {
    await this.sendBatch();
    await this.sending;
  }

  private async sendBatch(): Promise<void> {
    await this.sending;
    this.sending = this.send(this.batch);
    // The next batch waits for it, and throws its error.
    this.sending.catch(() => {});
    [this.batch, this.size] = [[], 0];
    if (!this.readsAhead) await this.sending;
  }

  private async send(batch: Waiting[]): Promise<void> {
    const receipts = await this.save(batch.flatMap(({ draft }) => draft ?? []));
    for (const { draft, done } of batch) done(draft ? receipts.shift()! : 'unchanged');
  }

  private async save(sessions: SessionDraft[]): Promise<Receipt[]> {
    if (sessions.length === 0) return [];
    try {
      return (await this.hub.call('saveHistory', { sessions })).items.map(({ status }) => status);
    } catch (error) {
      if (!(error instanceof MemhubError) || error.code !== 'invalid_input') throw error;
      if (sessions.length === 1) return [error];
      // One that is refused must not keep the others out.
      const receipts: Receipt[] = [];
      for (const session of sessions) receipts.push(...(await this.save([session])));
      return receipts;
    }
  }
}
