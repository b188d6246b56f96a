import type { Page, Paging } from '../../protocol/fields.ts';
import type { LlmCall } from '../../protocol/llm-proxy.ts';
import { type Actor, newRow, transactOwn } from '../accounts/actor.ts';
import { newestFirst } from '../db/paging.ts';

export async function recordLlmCall(actor: Actor, call: Omit<LlmCall, 'id' | 'key_id' | 'created_at'>): Promise<void> {
  const row = { ...newRow(actor), key_id: actor.key.id, ...call };
  await transactOwn(actor, ({ db }) => db.insertInto('llm_calls').values(row).execute());
}

export function listLlmCalls({ db, user }: Actor, paging: Paging): Promise<Page<LlmCall>> {
  return newestFirst(db.selectFrom('llm_calls').selectAll().where('owner_id', '=', user.id), 'created_at', paging);
}
