// A connector's state on the hub: its position in the source, and a record of each item that it has saved.
import * as z from 'zod';
import type { HubClient } from '../../client/hub-client.ts';
import type { Connection, ConnectionDraft } from '../../protocol/connections.ts';
import type { ErrorDetail } from '../../protocol/errors.ts';
import { now } from '../../system/time.ts';

/** Holds no text, title or URI, so that nothing of a purged memory remains here. */
const SyncedItem = z.object({
  /** The memory's id. */
  id: z.string(),
  hash: z.string(),
  /** How many times the item was written. */
  writes: z.number(),
  /** The list that held it at the last sync; see `learnList`. */
  list: z.string().optional(),
});
export type SyncedItem = z.infer<typeof SyncedItem>;

/** As the hub stores it. `receipts` holds the synced items, by `itemKey`. */
const Cursor = z.object({ position: z.unknown().optional(), receipts: z.record(z.string(), SyncedItem).catch({}) });

export class ConnectorRecord {
  readonly syncedItems: Map<string, SyncedItem>;
  position: unknown;

  private constructor(
    private readonly hub: HubClient,
    private record: Connection,
    private readonly syncedByOtherAccounts: Record<string, SyncedItem>[],
  ) {
    const { position, receipts } = Cursor.parse(record.cursor);
    this.position = position;
    this.syncedItems = new Map(Object.entries(receipts));
  }

  static async open(hub: HubClient, connector: string, account: string): Promise<ConnectorRecord> {
    const { items } = await hub.call('listConnections', { connector, limit: 1000 });
    const record =
      items.find((connection) => connection.account === account) ??
      (await hub.call('saveConnection', { connector, account, status: 'ok', cursor: {} }));
    const others = items.filter((other) => other !== record).map(({ cursor }) => Cursor.parse(cursor).receipts);
    return new ConnectorRecord(hub, record, others);
  }

  get id(): string {
    return this.record.id;
  }

  /** Renaming the machine, or signing in through another app, gives a new account that has the same items. */
  findInOtherAccounts(key: string, hash: string): SyncedItem | undefined {
    return this.syncedByOtherAccounts.map((syncedItems) => syncedItems[key]).find((synced) => synced?.hash === hash);
  }

  async save(changes: Partial<ConnectionDraft> = {}): Promise<void> {
    const cursor = { position: this.position, receipts: Object.fromEntries(this.syncedItems) };
    this.record = await this.hub.call('saveConnection', { ...this.record, ...changes, cursor });
  }

  close(finished: boolean, error?: ErrorDetail): Promise<void> {
    return this.save({
      status: error ? 'failed' : 'ok',
      error: error?.message.slice(0, 2000),
      ...(finished && { synced_at: now() }),
    });
  }
}
