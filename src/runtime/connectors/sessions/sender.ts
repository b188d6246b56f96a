// Sends drafts in small batches, one at a time, while the next is being read.
import type { HubClient } from '../../../client/hub-client.ts';
import { HISTORY_LIMITS, type SavedSession, type SessionDraft } from '../../../protocol/history.ts';
import { BATCH_CHARS, sizeOf } from './drafts.ts';

/** What storing a session and a file costs the hub, in characters of text. */
const WEIGHT = { session: 2000, file: 30 };

interface Waiting {
  draft?: SessionDraft;
  done(status?: SavedSession['status']): void;
}

export class Sender {
  private batch: Waiting[] = [];
  private size = 0;
  private sending = Promise.resolve();

  constructor(private readonly hub: HubClient) {}

  async add(draft: SessionDraft, done: Waiting['done']): Promise<void> {
    const size = sizeOf(draft) + WEIGHT.session + WEIGHT.file * draft.files.length;
    if (this.size + size > BATCH_CHARS || this.batch.length >= HISTORY_LIMITS.sessions) await this.sendBatch();
    this.batch.push({ draft, done });
    this.size += size;
  }

  /** Calls back once all that was added before is stored. */
  after(done: () => void): void {
    this.batch.push({ done });
  }

  async finish(): Promise<void> {
    await this.sendBatch();
    await this.sending;
  }

  private async sendBatch(): Promise<void> {
    await this.sending;
    this.sending = this.send(this.batch);
    // The next batch waits for it, and throws its error.
    this.sending.catch(() => {});
    [this.batch, this.size] = [[], 0];
  }

  private async send(batch: Waiting[]): Promise<void> {
    const sessions = batch.flatMap(({ draft }) => draft ?? []);
    const { items } = sessions.length > 0 ? await this.hub.call('saveHistory', { sessions }) : { items: [] };
    for (const { draft, done } of batch) done(draft && items.shift()?.status);
  }
}
