// What an agent is told when a session starts, and again after compaction.
import { sum } from 'es-toolkit';
import { sql, type SqlBool } from 'kysely';
import { isPlaceless } from '../../protocol/fields.ts';
import { BOOT_TAG, escapeTags } from '../../protocol/injected.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { HookEvent } from '../../protocol/recall.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { ageOf, clipBytes } from '../../protocol/text.ts';
import { GUIDANCE_URI, HANDOFF_URI, SKILL_SCHEME } from '../../protocol/uris.ts';
import { atMostEach } from '../../system/collections.ts';
import { daysAgo } from '../../system/time.ts';
import type { Actor } from '../accounts/actor.ts';
import type { DeferredWrites } from '../db/deferred-writes.ts';
import type { Row } from '../db/tables.ts';
import { parallelHandoffs } from '../memory/handoffs.ts';
import { canonicalUri } from '../memory/naming.ts';
import { marksOf } from '../memory/marks.ts';
import { currentMemories, isUnder, memoriesNamed } from '../memory/read.ts';
import { toMemory } from '../memory/rows.ts';
import { precedenceIn, type View, viewFor } from '../memory/scopes.ts';
import DEFAULT_GUIDANCE from './guidance.md';
import { noteList } from './note-list.ts';
import { markOf } from './render.ts';
import { BOOT_PENDING, BOOTED, forgetShown, markShown, shownAmong } from './shown.ts';

const MAX_SKILLS = 20;
const SKILLS_HEADING = '## Skills: when one fits the task, open it with the memhub tool `skill`';
const TAG_BYTES = 40;

interface Section {
  text: string;
  memory?: Row<'memories'>;
  /** It holds an earlier version of the memory. */
  isEarlier?: boolean;
}

export interface Boot {
  text: string;
  /** The hashes of the memories that it holds whole. */
  shown: string[];
}

export async function needsBoot(actor: Actor, { type, with_boot, missed, session_id }: HookEvent): Promise<boolean> {
  if (type === 'prompt' && missed === 'boot') return true;
  if (type !== 'prompt' || !with_boot) return type === 'session_start';
  const marks = await shownAmong(actor, session_id, [BOOTED, BOOT_PENDING]);
  // A host may run its start hook and its first prompt's at the same time, so a missing mark alone proves nothing there.
  return !marks.has(BOOTED) && (with_boot === 'once' || marks.has(BOOT_PENDING));
}

export async function boot(actor: Actor, event: HookEvent, deferred: DeferredWrites): Promise<Boot> {
  const view = await viewFor(actor, event);
  const block = await compose(actor, view, await gather(actor, view, event.agent), event.max_bytes);
  deferred.add(actor, async (tx) => {
    // A resumed session still holds what it was shown.
    if (event.type === 'session_start' && event.source !== 'resume') await forgetShown(tx, event.session_id);
    await markShown(tx, event.session_id, event.transient ? [BOOT_PENDING] : [BOOTED, ...block.shown]);
  });
  return block;
}

export async function previewBoot(
  actor: Actor,
  { agent, ...place }: RouteRequest<'previewBoot'>,
): Promise<RouteOutput<'previewBoot'>> {
  const view = await viewFor(actor, place);
  const sections = await gather(actor, view, agent);
  const slots = [GUIDANCE_URI, ...standingOrderUris(agent)].map((uri) => {
    const memory = sections.find((section) => section.memory?.uri === uri)?.memory;
    return { uri, memory: memory ? toMemory(memory) : null };
  });
  return { text: (await compose(actor, view, sections)).text, default_guidance: DEFAULT_GUIDANCE.trim(), slots };
}

async function compose(actor: Actor, view: View, sections: Section[], maxBytes = Infinity): Promise<Boot> {
  const budget = Math.min(LIMITS.bootBytes, maxBytes) - TAG_BYTES;
  const shares = fairShares(
    sections.map(({ text }) => Buffer.byteLength(text) + 2),
    budget,
  );
  const texts = sections.map((section, index) => fit(section, shares[index]! - 2));
  const shown = sections.flatMap(({ text, memory, isEarlier }, index) =>
    memory && !isEarlier && texts[index] === text ? memory.text_hash : [],
  );
  // The list gets only what the rest leaves.
  const list = await noteList(actor, view, budget - sum(shares));
  return { text: `<${BOOT_TAG}>\n${[...texts, list].filter(Boolean).join('\n\n')}\n</${BOOT_TAG}>`, shown };
}

function standingOrderUris(agent: string | undefined): string[] {
  const own = agent ? [canonicalUri(`core://agent/${agent.toLowerCase()}`)] : [];
  return ['core://agent', 'core://soul', 'preferences://user', ...own];
}

async function gather(actor: Actor, view: View, agent: string | undefined): Promise<Section[]> {
  const read = async (uri: string): Promise<Row<'memories'>[]> =>
    (await memoriesNamed(actor, view, uri)).filter((row) => !row.deleted_at && !row.superseded_by);
  const markFor = async (memory: Row<'memories'>): Promise<string> =>
    markOf((await marksOf(actor, [memory])).get(memory.id));
  const [guidance] = await read(GUIDANCE_URI);
  const sections: Section[] = [
    { text: guidance ? (await markFor(guidance)) + guidance.text.trim() : DEFAULT_GUIDANCE.trim(), memory: guidance },
  ];

  for (const uri of standingOrderUris(agent)) {
    const [memory] = await read(uri);
    if (memory) sections.push({ text: `## ${memory.uri}\n${await markFor(memory)}${memory.text.trim()}`, memory });
  }

  // A folder's handoff is also for its subfolders, but not for a repository in it.
  const handoffRepos = view.repo ? [...view.repos, ...((!view.branch && view.parents) || [])] : [''];
  const handoff = (await read(HANDOFF_URI)).find((row) => isPlaceless(view) || handoffRepos.includes(row.repo));
  if (handoff && handoff.updated_at > daysAgo(LIMITS.handoffDays)) {
    const heading = `## Handoff${handoff.branch && ` on ${handoff.branch}`}, left ${ageOf(handoff.updated_at)}`;
    sections.push({ text: `${heading}\n${await markFor(handoff)}${handoff.text.trim()}`, memory: handoff });
    for (const { text, updated_at } of await parallelHandoffs(actor, handoff))
      sections.push({
        text: `## Another session's handoff, left ${ageOf(updated_at)}\n${text.trim()}`,
        memory: handoff,
        isEarlier: true,
      });
  }

  const skills = await skillList(actor, view);
  if (skills.length > 0)
    sections.push({
      text: [SKILLS_HEADING, ...skills].join('\n'),
    });
  return sections.map((section) => ({ ...section, text: escapeTags(section.text) }));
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

/** Small sections get all they need, and the large ones share what is left. */
function fairShares(sizes: number[], budget: number): number[] {
  const shares = [...sizes];
  const smallestFirst = [...sizes.entries()].toSorted(([, a], [, b]) => a - b);
  for (const [done, [index, size]] of smallestFirst.entries()) {
    shares[index] = Math.min(size, Math.floor(budget / (sizes.length - done)));
    budget -= shares[index];
  }
  return shares;
}

function fit({ text, memory, isEarlier }: Section, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const pointer = memory ? `\n(Cut short. \`get\` ${memory.uri}${isEarlier ? ' with history' : ''} for the rest.)` : '';
  const clipped = clipBytes(text, maxBytes - Buffer.byteLength(pointer));
  // A list, which has no memory to point to, loses whole lines.
  return text.startsWith(SKILLS_HEADING) ? clipped.replace(/\n.*$/, '') : clipped + pointer;
}
