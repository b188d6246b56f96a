// One save by a person or an agent: audited, and applied once however often it is sent.
import type { SavedMemory } from '../../protocol/memories.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { audit } from '../audit.ts';
import { type Context, newRow, transact, type Writing } from '../context.ts';
import { HANDOFF_URI } from './naming.ts';
import { memoriesNamed } from './read.ts';
import { toMemory } from './rows.ts';
import { type Saved, saveMemory } from './save.ts';
import { SCOPE_ORDER, viewFor } from './scopes.ts';

export async function memorize(
  context: Context,
  draft: RouteRequest<'saveMemory'>,
  writeId?: string,
): Promise<SavedMemory> {
  const view = await viewFor(context, draft);
  const namesakes = draft.uri ? await memoriesNamed(context, view, draft.uri) : [];
  const namesake = namesakes.find((memory) => !memory.deleted_at);
  const scope = draft.scope ?? (draft.in_place ? namesake?.scope : undefined);
  const { row, status } = await transact(context, async (writing) => {
    const earlier = writeId && (await findApplied(writing, writeId));
    if (earlier) return earlier;
    const saved = await saveMemory(writing, { ...draft, scope }, view);
    const { id, version, origin } = saved.row;
    if (saved.status !== 'unchanged') await audit(writing, `memory.${saved.status}`, id, { version, origin });
    if (writeId) {
      const applied = { ...newRow(writing), id: writeId, memory_id: id, status: saved.status };
      await writing.db.insertInto('applied_writes').values(applied).execute();
    }
    return saved;
  });
  const isOverride = namesake && row.uri !== HANDOFF_URI && SCOPE_ORDER[namesake.scope] > SCOPE_ORDER[row.scope];
  return { ...toMemory(row), status, ...(isOverride && { overrides: namesake.scope }) };
}

export function handOff(context: Context, draft: RouteRequest<'saveHandoff'>, writeId?: string): Promise<SavedMemory> {
  const scope = draft.repo && draft.branch ? 'branch' : undefined;
  return memorize(context, { ...draft, uri: HANDOFF_URI, title: 'Handoff', scope }, writeId);
}

async function findApplied({ db, user }: Writing, writeId: string): Promise<Saved | undefined> {
  const found = await db
    .selectFrom('applied_writes')
    .innerJoin('memories', 'memories.id', 'applied_writes.memory_id')
    .selectAll('memories')
    .select('applied_writes.status')
    .where('applied_writes.owner_id', '=', user.id)
    .where('applied_writes.id', '=', writeId)
    .executeTakeFirst();
  return found && { row: found, status: found.status };
}
