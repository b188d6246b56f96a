// Tells whoever saves a note which older ones it repeats, or seems to replace.
import type { SavedMemory, SimilarMemory } from '../../protocol/memories.ts';
import type { MemoryFilter } from '../../protocol/search.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Linker } from '../memory/links/linker.ts';
import { standingsOf } from '../memory/links/standing.ts';
import { addStamp } from '../memory/links/stated.ts';
import { isNote } from '../memory/naming.ts';
import { currentMemories, findMemory } from '../memory/read.ts';
import { toMemory } from '../memory/rows.ts';
import { viewFor } from '../memory/scopes.ts';
import { writeMemories, type Writer } from '../memory/transaction.ts';

const MAX_REPORTED = 3;

/** Compares a note that was just saved, and adds `similar` to the reply. */
export async function withSimilar(
  writer: Writer,
  saved: SavedMemory,
  draft: MemoryFilter & { uri?: string },
  linker: Linker,
): Promise<SavedMemory> {
  if (!isNote(saved)) return saved;
  await linker.afterWrite(saved.id);
  // To give a known note other tags is not to say it again.
  const isSaidAgain = !draft.uri || saved.status !== 'updated';
  const restated = isSaidAgain ? await restateIfReplaced(writer, saved.id) : undefined;
  if (restated) await linker.afterWrite(saved.id);
  const similar = await similarTo(writer, saved.id, { ...draft, kb: undefined });
  return { ...saved, ...restated, ...(similar.length > 0 && { similar }) };
}

/** After A and then B, to save A again makes it the newer. */
async function restateIfReplaced(writer: Writer, id: string): Promise<SavedMemory | undefined> {
  const replaced = writer.db
    .selectFrom('note_links')
    .innerJoin('memories', 'memories.id', 'older_id')
    .select('kb_id')
    .where('older_id', '=', id)
    .where('relation', '!=', 'repeats')
    .where('owner_id', '=', writer.user.id);
  const found = await replaced.limit(1).executeTakeFirst();
  if (!found) return undefined;
  const { row, status } = await writeMemories(
    writer,
    async (tx) => addStamp(tx, await findMemory(tx, { ref: id }, 'live'), 'restated'),
    [found.kb_id],
  );
  return { ...toMemory(row), status };
}

async function similarTo(actor: Actor, id: string, filter: MemoryFilter): Promise<SimilarMemory[]> {
  const older = await actor.db
    .selectFrom('note_links')
    .innerJoin('memories', 'memories.id', 'older_id')
    .select(['id', 'uri', 'title', 'relation', 'similarity'])
    .where('newer_id', '=', id)
    .orderBy('similarity', 'desc')
    .execute();
  if (older.length === 0) return [];
  const view = await viewFor(actor, filter);
  const ids = older.map((note) => note.id);
  const standings = await standingsOf(actor, () => view, ids);
  const visible = await currentMemories(actor.db, view).select('id').where('id', 'in', ids).execute();
  return older
    .filter((note) => visible.some((each) => each.id === note.id))
    .filter((note) => note.relation === 'repeats' || standings.get(note.id)?.successors.length)
    .slice(0, MAX_REPORTED)
    .map(({ relation, similarity, ...label }) => ({
      ...label,
      relation: relation === 'repeats' ? 'near_duplicate' : 'likely_replaced',
      similarity: similarity / 100,
    }));
}
