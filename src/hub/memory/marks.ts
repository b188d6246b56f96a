// What a reader must know of a memory beside its text. It is looked up for each reader, and never stored with the text.
import type { Marks } from '../../protocol/search.ts';
import type { Actor } from '../accounts/actor.ts';
import { authorsOf } from './authors.ts';
import { gitFilesOf } from './git-kb/marks.ts';
import { replacementsOf } from './links/standing.ts';
import { staleNamesOf } from './stale/stale-names.ts';

/** Whatever names a memory in a reply. */
interface Mention extends Marks {
  id?: string;
  memory_id?: string;
  kb_id?: string;
}

const SOURCES = [authorsOf, gitFilesOf, staleNamesOf, replacementsOf];

/** By id. A memory that needs no mark has no entry. */
export async function marksOf(actor: Actor, memories: { id: string; kb_id?: string }[]): Promise<Map<string, Marks>> {
  const marks = new Map<string, Marks>();
  for (const source of memories.length > 0 ? SOURCES : [])
    for (const [id, found] of await source(actor, memories)) marks.set(id, { ...marks.get(id), ...found });
  return marks;
}

/** Adds its marks to each memory that a reply names, at any depth. */
export async function addMarks(actor: Actor, reply: unknown): Promise<void> {
  const mentions = mentionsIn(reply);
  const found = await marksOf(
    actor,
    mentions.map((mention) => ({ id: idOf(mention), kb_id: mention.kb_id })),
  );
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
