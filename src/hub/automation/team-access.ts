// What a member's own hub copies beside memories. It counts nothing, since a whole team may ask at once.
import { sortBy } from 'es-toolkit';
import type { RouteOutput } from '../../protocol/routes.ts';
import { reachableKbs } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { listRules } from './command-rules.ts';

export async function getTeamAccess(actor: Actor): Promise<RouteOutput<'getTeamAccess'>> {
  const shared = (await reachableKbs(actor)).filter(({ visibility }) => visibility !== 'private');
  return {
    user_id: actor.user.id,
    user_name: actor.user.name,
    is_admin: actor.user.role === 'admin',
    knowledge_bases: sortBy(shared, ['id']).map(({ id, name, description, role }) => ({ id, name, description, role })),
    rules: (await listRules(actor)).items,
  };
}
