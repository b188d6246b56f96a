import { counted } from '../../protocol/text.ts';
import type { Actor } from '../accounts/actor.ts';
import { countRows } from '../db/paging.ts';
import type { View } from '../memory/scopes.ts';
import type { Section } from './boot-sections.ts';

/** Boot's line on this project's lessons and findings. It holds none of their text, which nobody has approved. */
export async function waitingProposals({ db, user, key }: Actor, { repos }: View): Promise<Section[]> {
  if (key.kb_id) return [];
  const open = db
    .selectFrom('proposals')
    .where((where) => where.and({ owner_id: user.id, status: 'proposed' }))
    .where('change', 'is', null);
  const count = await countRows(open.where('repo', 'in', ['', ...repos]));
  const waiting = counted(count, 'proposed memory waits', 'proposed memories wait');
  return count > 0 ? [{ text: `${waiting} for the user, who can run \`memhub proposal review\`.` }] : [];
}
