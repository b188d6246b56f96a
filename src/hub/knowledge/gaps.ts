// A gap is a logged search or question that found nothing. So it is masked, private and expires as that log does.
import type { Gap } from '../../protocol/insights.ts';
import { clipBytes, oneLine } from '../../protocol/text.ts';
import { groupBy } from '../../system/collections.ts';
import type { Actor } from '../accounts/actor.ts';
import { giveWay } from '../db/give-way.ts';
import { locateRepo } from '../memory/repos.ts';
import type { View } from '../memory/scopes.ts';
import { isAnswerable } from './answers/answers.ts';

const LATEST = 2000;
const MAX_CHECKED = 200;

/** The most asked first. A gap that memory can answer by now is left out. */
export async function openGaps(
  actor: Actor,
  view: View,
  limit: number,
  period?: { since: string; until: string },
): Promise<Gap[]> {
  const { db, user } = actor;
  let asked = db
    .selectFrom('recalls')
    .select(['gap', 'prompt', 'repo', 'created_at'])
    .where('owner_id', '=', user.id)
    .where('gap', 'is not', null);
  if (!view.everyScope) asked = asked.where('repo', 'in', ['', ...view.repos]);
  if (period) asked = asked.where('created_at', '>=', period.since).where('created_at', '<', period.until);
  const groups = groupBy(await asked.orderBy('created_at', 'desc').limit(LATEST).execute(), ({ gap }) => gap);

  const open: Gap[] = [];
  for (const times of [...groups.values()].sort((a, b) => b.length - a.length).slice(0, MAX_CHECKED)) {
    const { prompt, repo, created_at } = times[0]!;
    const where = {
      ...view,
      ...(repo && !view.repos.includes(repo) && { ...(await locateRepo(actor, repo)), branch: view.branch }),
      everyScope: false,
    };
    if (!(await isAnswerable(actor, prompt, where)))
      open.push({ query: clipBytes(oneLine(prompt), 300), count: times.length, last_asked_at: created_at });
    if (open.length === limit) break;
    await giveWay();
  }
  return open;
}
