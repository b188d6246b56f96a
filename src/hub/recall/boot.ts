// What an agent is told when a session or a subagent starts, and again after compaction.
import { sum } from 'es-toolkit';
import type { Place } from '../../protocol/fields.ts';
import { BOOT_TAG, escapeTags } from '../../protocol/injected.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { SavedMemory } from '../../protocol/memories.ts';
import type { HookEvent } from '../../protocol/hook-events.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { clipBytes } from '../../protocol/text.ts';
import { GUIDANCE_URI, isBootUri } from '../../protocol/uris.ts';
import type { Actor } from '../accounts/actor.ts';
import type { DeferredWrites } from '../db/deferred-writes.ts';
import { toMemory } from '../memory/rows.ts';
import { type View, viewFor } from '../memory/scopes.ts';
import {
  guidance,
  handoffs,
  type Section,
  skills,
  SKILLS_HEADING,
  standingOrders,
  standingOrderUris,
} from './boot-sections.ts';
import DEFAULT_GUIDANCE from './guidance.md';
import { lastSession } from './history/last-session.ts';
import { noteList } from './note-list.ts';
import { fitPinned, type Pinned, pinnedNotes, sizeOf } from './pinned-notes.ts';
import { BOOT_PENDING, BOOTED, contextOf, forgetShown, markShown, shownAmong } from './shown.ts';
import { recordStart } from './starts.ts';
import { waitingProposals } from './waiting-proposals.ts';

const TAG_BYTES = 40;
const SUBAGENT_GUIDANCE =
  "From memhub, the user's long-term memory. What follows holds for your task too. A text marked [by NAME, in BASE] holds that person's words.";

export interface Boot {
  text: string;
  /** The hashes of the memories that it holds whole. */
  shown: string[];
}

interface Composed extends Boot {
  sections: Section[];
  pinned: Pinned;
  /** The other sections would be whole but for the pinned notes. */
  isCrowded: boolean;
}

interface Reader extends Pick<HookEvent, 'agent' | 'max_bytes' | 'session_id' | 'source'> {
  isSubagent?: boolean;
}

export async function needsBoot(actor: Actor, event: HookEvent): Promise<boolean> {
  const { type, with_boot, missed } = event;
  if (type === 'prompt' && missed === 'boot') return true;
  if (type !== 'prompt' || !with_boot) return type === 'session_start' || type === 'subagent_start';
  const marks = await shownAmong(actor, contextOf(event), [BOOTED, BOOT_PENDING]);
  // A host may run its start hook and its first prompt's at the same time, so a missing mark alone proves nothing there.
  return !marks.has(BOOTED) && (with_boot === 'once' || marks.has(BOOT_PENDING));
}

export async function boot(actor: Actor, event: HookEvent, deferred: DeferredWrites): Promise<Boot> {
  const isSubagent = event.type === 'subagent_start' || event.subagent !== undefined;
  const block = await compose(actor, await viewFor(actor, event), { ...event, isSubagent });
  // What a subagent with no name was shown must not count as its session's.
  const context = isSubagent && !event.subagent ? undefined : contextOf(event);
  deferred.add(actor, async (tx) => {
    // A resumed session still holds what it was shown.
    if (event.type === 'session_start' && event.source !== 'resume') await forgetShown(tx, context);
    await markShown(tx, context, event.transient ? [BOOT_PENDING] : [BOOTED, ...block.shown]);
    if (!isSubagent) await recordStart(tx, event);
  });
  return block;
}

export async function previewBoot(
  actor: Actor,
  { agent, max_bytes, ...place }: RouteRequest<'previewBoot'>,
): Promise<RouteOutput<'previewBoot'>> {
  const { text, sections } = await compose(actor, await viewFor(actor, place), { agent, max_bytes });
  const slots = [GUIDANCE_URI, ...standingOrderUris(agent)].map((uri) => {
    const memory = sections.findLast((section) => section.memory?.uri === uri)?.memory;
    return { uri, memory: memory ? toMemory(memory) : null };
  });
  return { text, default_guidance: DEFAULT_GUIDANCE.trim(), slots };
}

/** Adds a note to the reply for a change after which boot has no room for all that is pinned. */
export async function withOverflowNote(actor: Actor, saved: SavedMemory, caller: Place): Promise<SavedMemory> {
  if (!saved.pinned && !isBootUri(saved.uri)) return saved;
  const isElsewhere = saved.repo && saved.repo !== caller.repo;
  const place = isElsewhere ? { repo: saved.repo!, branch: saved.branch ?? undefined } : caller;
  const view = await viewFor(actor, { ...place, kb: undefined, all: false });
  const { pinned, isCrowded } = await compose(actor, view, {});
  const refs = pinned.leftOut.map(({ id, ref }) => (id === saved.id ? 'this one' : ref));
  if (refs.length === 0 && !isCrowded) return saved;
  const effect =
    refs.length > 0
      ? `It has no room for ${refs.length > 3 ? `${refs.length} pinned notes` : refs.join(', ')}, and tells the agent to open ${refs.length > 1 ? 'them' : 'it'}`
      : 'Its other parts are cut short';
  const note = `Pinned notes overflow the ${LIMITS.bootBytes} bytes of a session's boot. ${effect}. Shorten or unpin some: memhub list --pinned`;
  return { ...saved, notes: [...(saved.notes ?? []), note] };
}

async function compose(
  actor: Actor,
  view: View,
  { agent, max_bytes = Infinity, isSubagent, session_id, source }: Reader,
): Promise<Composed> {
  const orders = await standingOrders(actor, view, agent);
  const opening = [isSubagent ? { text: SUBAGENT_GUIDANCE } : await guidance(actor, view), ...orders];
  const left = isSubagent ? [] : await handoffs(actor, view);
  // A session that goes on has its own past.
  const isNew = !isSubagent && source !== 'resume' && source !== 'compact';
  const last = isNew && (await lastSession(actor, view, session_id, left[0]?.memory?.updated_at));
  const closing: Section[] = [
    ...left,
    ...(last ? [{ text: last }] : []),
    ...(isSubagent ? [] : await skills(actor, view)),
    ...(isNew ? await waitingProposals(actor, view) : []),
  ];
  const sections = [...opening, ...closing].map((section) => ({ ...section, text: escapeTags(section.text) }));
  const pins = (await pinnedNotes(actor, view)).filter(({ id }) => !sections.some(({ memory }) => memory?.id === id));

  const budget = Math.min(LIMITS.bootBytes, max_bytes) - TAG_BYTES;
  const sizes = sections.map(({ text }) => sizeOf(text));
  // Pinned notes are never cut, so they choose first: half of the room, and whatever the rest does not need.
  const pinned = fitPinned(pins, budget - Math.min(sum(sizes), budget / 2));
  const room = budget - sizeOf(pinned.text);
  const shares = fairShares(sizes, room);
  const texts = sections.map((section, index) => fit(section, shares[index]! - 2));
  const whole = sections.flatMap(({ text, memory, isEarlier }, index) =>
    memory && !isEarlier && texts[index] === text ? memory : [],
  );
  // The list gets only what the rest leaves.
  const list = isSubagent ? undefined : await noteList(actor, view, room - sum(shares));
  const body = [...texts.toSpliced(opening.length, 0, pinned.text), list].filter(Boolean).join('\n\n');
  return {
    text: body === SUBAGENT_GUIDANCE ? '' : `<${BOOT_TAG}>\n${body}\n</${BOOT_TAG}>`,
    shown: [...whole, ...pinned.whole].map(({ text_hash }) => text_hash),
    sections,
    pinned,
    isCrowded: sum(sizes) > room && sum(sizes) <= budget,
  };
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

function fit({ text, memory, ref = memory?.uri, isEarlier }: Section, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const pointer = memory ? `\n(Cut short. \`get\` ${ref}${isEarlier ? ' with history' : ''} for the rest.)` : '';
  const clipped = clipBytes(text, maxBytes - Buffer.byteLength(pointer));
  // A list, which has no memory to point to, loses whole lines.
  return text.startsWith(SKILLS_HEADING) ? clipped.replace(/\n.*$/, '') : clipped + pointer;
}
