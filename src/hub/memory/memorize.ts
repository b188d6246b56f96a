// One save by a person or an agent: audited, and applied once however often it is sent.
import { MemhubError } from '../../protocol/errors.ts';
import type { SavedMemory, TransferRow } from '../../protocol/memories.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { HANDOFF_URI, SKILL_SCHEME } from '../../protocol/uris.ts';
import { requireKb } from '../accounts/access.ts';
import { type Actor, newRow } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import type { Row } from '../db/tables.ts';
import { skillFieldsIn } from '../text/documents/front-matter.ts';
import { readDocument } from '../text/documents/read-document.ts';
import { supersede } from './forget.ts';
import { findMemory, memoriesNamed } from './read.ts';
import { labelOf, toMemory } from './rows.ts';
import { type Saved, saveMemory } from './save.ts';
import { SCOPE_ORDER, viewFor } from './scopes.ts';
import { writeMemories, type Writer } from './transaction.ts';

type Draft = RouteRequest<'saveMemory'> & Pick<TransferRow, 'source_sha256'>;

export async function memorize(writer: Writer, given: Draft, writeId?: string): Promise<SavedMemory> {
  const view = await viewFor(writer, given);
  const { draft, note } = given.format ? readDocument({ ...given, format: given.format }) : { draft: given };
  const sameUri = draft.uri ? await memoriesNamed(writer, view, draft.uri) : [];
  const existing = sameUri.find((memory) => !memory.deleted_at);
  const title =
    draft.title || (draft.uri?.startsWith(SKILL_SCHEME) ? skillFieldsIn(draft.text).description : undefined);
  const outdated = await findOutdated(writer, given);
  // A successor is seen wherever the memory that it replaces was.
  const scope =
    given.scope ??
    (given.in_place ? existing?.scope : undefined) ??
    (outdated?.scope === 'global' ? 'global' : undefined);
  // Otherwise a shared memory would be replaced by a private one.
  const kb = given.kb ?? outdated?.kb_id;
  const { row, status } = await writeMemories(writer, async (tx) => {
    const earlier = writeId && (await findApplied(tx, writeId));
    if (earlier) return earlier;
    const saved = await saveMemory(tx, { ...draft, title, scope, kb }, view);
    const { id, version, origin } = saved.row;
    if (saved.status !== 'unchanged') await audit(tx, `memory.${saved.status}`, id, { version, origin });
    if (outdated?.id === id) {
      throw new MemhubError(
        'invalid_input',
        `${outdated.uri} cannot supersede itself.`,
        'To correct it, save the new text to its URI, and supersede nothing.',
      );
    }
    if (outdated) await supersede(tx, outdated.id, id);
    if (writeId) {
      const applied = { ...newRow(tx), id: writeId, memory_id: id, status: saved.status };
      await tx.db.insertInto('applied_writes').values(applied).execute();
    }
    return saved;
  });
  const isOverride = existing && row.uri !== HANDOFF_URI && SCOPE_ORDER[existing.scope] > SCOPE_ORDER[row.scope];
  return {
    ...toMemory(row),
    status,
    ...(isOverride && { overrides: existing.scope }),
    ...(outdated && { supersedes: labelOf(outdated) }),
    ...(note && { notes: [note] }),
  };
}

async function findOutdated(actor: Actor, { supersedes, ...draft }: Draft): Promise<Row<'memories'> | undefined> {
  return supersedes
    ? findMemory(actor, { ...draft, ref: supersedes, scope: undefined, kb: undefined }, 'any')
    : undefined;
}

export function handOff(writer: Writer, draft: RouteRequest<'saveHandoff'>, writeId?: string): Promise<SavedMemory> {
  const scope = draft.repo && draft.branch ? 'branch' : undefined;
  return memorize(writer, { ...draft, uri: HANDOFF_URI, title: 'Handoff', scope }, writeId);
}

async function findApplied(tx: Actor, writeId: string): Promise<Saved | undefined> {
  const { db, user } = tx;
  const found = await db
    .selectFrom('applied_writes')
    .innerJoin('memories', 'memories.id', 'applied_writes.memory_id')
    .selectAll('memories')
    .select('applied_writes.status')
    .where('applied_writes.owner_id', '=', user.id)
    .where('applied_writes.id', '=', writeId)
    .executeTakeFirst();
  if (found) await requireKb(tx, found.kb_id);
  return found && { row: found, status: found.status };
}
