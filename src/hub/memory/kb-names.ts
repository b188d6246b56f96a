import { defaultKbOf, reachableKbs } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';

interface InKb {
  kb_id?: string;
  kb_name?: string;
}

/** Adds `kb_name` to each memory in a reply that is not in the caller's default knowledge base. */
export function withKbNames<
  Input,
  Rest extends unknown[],
  Reply extends InKb | { items: InKb[] } | { results: InKb[] },
>(
  handler: (actor: Actor, input: Input, ...rest: Rest) => Promise<Reply>,
): (actor: Actor, input: Input, ...rest: Rest) => Promise<Reply> {
  return async (actor, input, ...rest) => {
    const reply = await handler(actor, input, ...rest);
    const memories: InKb[] = 'items' in reply ? reply.items : 'results' in reply ? reply.results : [reply];
    const elsewhere = memories.filter(({ kb_id }) => kb_id !== defaultKbOf(actor));
    const kbs = elsewhere.length > 0 ? await reachableKbs(actor) : [];
    for (const memory of elsewhere) memory.kb_name = kbs.find(({ id }) => id === memory.kb_id)?.name;
    return reply;
  };
}
