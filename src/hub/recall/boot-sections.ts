// The parts of boot that may be cut short: the guidance, standing orders, handoffs and skills.
import { sql, type SqlBool } from 'kysely';
import { isPlaceless } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { ageOf, clipBytes } from '../../protocol/text.ts';
import { GUIDANCE_URI, HANDOFF_URI, PREFERENCES_URI, SKILL_SCHEME } from '../../protocol/uris.ts';
import { atMostEach } from '../../system/collections.ts';
import { daysAgo } from '../../system/time.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Row } from '../db/tables.ts';
import { parallelHandoffs } from '../memory/handoffs.ts';
import { marksOf } from '../memory/marks.ts';
import { canonicalUri } from '../memory/naming.ts';
import { currentMemories, isUnder, memoriesNamed } from '../memory/read.ts';
import { breadthIn, precedenceIn, type View } from '../memory/scopes.ts';
import DEFAULT_GUIDANCE from './guidance.md';
import { markOf } from './render.ts';

const MAX_SKILLS = 20;
export const SKILLS_HEADING = '## Skills: when one fits the task, open it with the memhub tool `skill`';

export interface Section {
  text: string;
  memory?: Row<'memories'>;
  /** What `get` takes, if the memory's URI would open another. */
  ref?: string;
  /** It holds an earlier version of the memory. */
  isEarlier?: boolean;
}

export function standingOrderUris(agent: string | undefined): string[] {
  const own = agent ? [canonicalUri(`core://agent/${agent.toLowerCase()}`)] : [];
  return ['core://agent', 'core://soul', PREFERENCES_URI, ...own];
}

async function currentNamed(actor: Actor, view: View, uri: string): Promise<Row<'memories'>[]> {
  return (await memoriesNamed(actor, view, uri)).filter((row) => !row.deleted_at && !row.superseded_by);
}

async function markedText(actor: Actor, memory: Row<'memories'>): Promise<string> {
  return markOf((await marksOf(actor, [memory])).get(memory.id)) + memory.text.trim();
}

export async function guidance(actor: Actor, view: View): Promise<Section> {
  const [memory] = await currentNamed(actor, view, GUIDANCE_URI);
  return { text: memory ? await markedText(actor, memory) : DEFAULT_GUIDANCE.trim(), memory };
}

export async function standingOrders(actor: Actor, view: View, agent: string | undefined): Promise<Section[]> {
  const sections: Section[] = [];
  for (const uri of standingOrderUris(agent)) {
    const namesakes = await currentNamed(actor, view, uri);
    // Preferences add up, the narrowest last. Of any other order, the narrowest replaces the rest.
    const memories = (uri === PREFERENCES_URI ? namesakes : namesakes.slice(0, 1))
      .filter(atMostEach(1, (row) => String(breadthIn(view, row))))
      .filter(atMostEach(1, ({ text_hash }) => text_hash))
      .sort((a, b) => breadthIn(view, b) - breadthIn(view, a));
    for (const [index, memory] of memories.entries()) {
      const addition = index > 0 ? `, added for this ${memory.scope === 'branch' ? 'branch' : 'project'}` : '';
      const text = `## ${uri}${addition}\n${await markedText(actor, memory)}`;
      sections.push({ text, memory, ...(memory !== namesakes[0] && { ref: memory.id }) });
    }
  }
  return sections;
}

export async function handoffs(actor: Actor, view: View): Promise<Section[]> {
  // A folder's handoff is also for its subfolders, but not for a repository in it.
  const repos = view.repo ? [...view.repos, ...((!view.branch && view.parents) || [])] : [''];
  const namesakes = await currentNamed(actor, view, HANDOFF_URI);
  const memory = namesakes.find((row) => isPlaceless(view) || repos.includes(row.repo));
  if (!memory || memory.updated_at <= daysAgo(LIMITS.handoffDays)) return [];
  const heading = `## Handoff${memory.branch && ` on ${memory.branch}`}, left ${ageOf(memory.updated_at)}`;
  return [
    { text: `${heading}\n${await markedText(actor, memory)}`, memory },
    ...(await parallelHandoffs(actor, memory)).map(({ text, updated_at }) => ({
      text: `## Another session's handoff, left ${ageOf(updated_at)}\n${text.trim()}`,
      memory,
      isEarlier: true,
    })),
  ];
}

export async function skills(actor: Actor, view: View): Promise<Section[]> {
  const lines = await skillList(actor, view);
  return lines.length > 0 ? [{ text: [SKILLS_HEADING, ...lines].join('\n') }] : [];
}

async function skillList(actor: Actor, view: View): Promise<string[]> {
  // In a subquery, or the database would read the whole repository in place of the index on `uri`.
  const isCurrent = currentMemories(actor.db, view)
    .select('id')
    .where(sql<SqlBool>`memories.id = skill.id`);
  const rows = await actor.db
    .selectFrom('memories as skill')
    .select(['id', 'uri', 'title', 'scope', 'repo', 'kb_id'])
    .where(isUnder(SKILL_SCHEME))
    .where(({ exists }) => exists(isCurrent))
    .orderBy('uri')
    .limit(MAX_SKILLS + 1)
    .execute();
  const marks = await marksOf(actor, rows);
  const lines = rows
    .slice(0, MAX_SKILLS)
    .sort((a, b) => precedenceIn(view, a) - precedenceIn(view, b))
    .filter(atMostEach(1, ({ uri }) => uri))
    .map(
      ({ id, uri, title }) => `- ${uri.slice(SKILL_SCHEME.length)}: ${markOf(marks.get(id))}${clipBytes(title, 160)}`,
    );
  return rows.length > MAX_SKILLS ? [...lines, '`skill` with no name lists the rest.'] : lines;
}
