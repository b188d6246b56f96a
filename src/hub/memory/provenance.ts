// Where a memory comes from. A teammate's words must never pass for the user's own.
import type { Provenance } from '../../protocol/memories.ts';
import type { Actor } from '../accounts/actor.ts';

/** Whatever names a memory in a reply. */
interface Mention extends Provenance {
  id?: string;
  memory_id?: string;
  kb_id?: string;
}

/** By id. It leaves out the memories in the user's default knowledge base, which need no mark. */
export async function provenanceOf({ db, user }: Actor, memories: Mention[]): Promise<Map<string, Provenance>> {
  const ids = memories.filter(({ kb_id }) => kb_id !== user.default_kb_id).map(idOf);
  if (ids.length === 0) return new Map();
  const rows = await db
    .selectFrom('memories')
    .innerJoin('knowledge_bases', 'knowledge_bases.id', 'memories.kb_id')
    .innerJoin('users', 'users.id', 'memories.owner_id')
    .select([
      'memories.id',
      'memories.owner_id',
      'visibility',
      'knowledge_bases.name as kb_name',
      'users.name as author',
    ])
    // An earlier version belongs to whoever replaced it.
    .select(({ selectFrom }) =>
      selectFrom('memory_versions')
        .innerJoin('users as editors', 'editors.id', 'memory_versions.owner_id')
        .select('editors.name')
        .whereRef('memory_id', '=', 'memories.id')
        .orderBy('memory_versions.version', 'desc')
        .limit(1)
        .as('editor'),
    )
    .where('memories.id', 'in', [...new Set(ids)])
    .where('memories.kb_id', '!=', user.default_kb_id)
    .execute();
  return new Map(
    rows.map(({ id, owner_id, visibility, kb_name, author, editor }) => [
      id,
      {
        kb_name,
        ...((visibility !== 'private' || owner_id !== user.id) && { author }),
        ...(editor && editor !== author && { edited_by: editor }),
      },
    ]),
  );
}

/** Adds its provenance to each memory that a reply names, at any depth. */
export async function addProvenance(actor: Actor, reply: unknown): Promise<void> {
  const mentions = mentionsIn(reply);
  const found = await provenanceOf(actor, mentions);
  for (const mention of mentions) Object.assign(mention, found.get(idOf(mention)));
}

function mentionsIn(value: unknown): Mention[] {
  if (typeof value !== 'object' || value === null) return [];
  const inner = Object.values(value).flatMap(mentionsIn);
  return 'uri' in value && ('id' in value || 'memory_id' in value) ? [value as Mention, ...inner] : inner;
}

function idOf({ id, memory_id }: Mention): string {
  return (id ?? memory_id)!;
}
