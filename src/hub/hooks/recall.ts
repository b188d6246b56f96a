import type { Place } from '../../protocol/fields.ts';
import { defuseTags, RECALL_TAG } from '../../protocol/injected.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { HookEvent, JudgedHit, RecallReport } from '../../protocol/recall.ts';
import { ageOf, clipBytes } from '../../protocol/text.ts';
import { type Context, newId, transactAfterReply } from '../context.ts';
import type { Row } from '../db/tables.ts';
import { HANDOFF_URI, hasOwnTitle, slugOf } from '../memory/naming.ts';
import { viewFor } from '../memory/scopes.ts';
import { judge } from '../search/gate.ts';
import { injectedOf, logRecall } from '../search/recall-log.ts';
import { findMatches, toHit } from '../search/search.ts';
import { markShown, shownAmong } from './shown.ts';

/** A few more than can be injected, so that `memhub recall` can show the near misses. */
const JUDGED = 6;
const SNIPPET_BYTES = 700;
const TAG_BYTES = 320;

interface Judged extends JudgedHit {
  memory: Row<'memories'>;
}

async function judgePrompt(
  context: Context,
  prompt: string,
  place: Place,
  sessionId?: string,
  justShown: string[] = [],
): Promise<{ words: string; hits: Judged[] }> {
  const { words, query, matches } = await findMatches(context, prompt, await viewFor(context, place), JUDGED);
  const shown = await shownAmong(
    context,
    sessionId,
    matches.map(({ memory }) => memory.text_hash),
  );
  for (const hash of justShown) shown.add(hash);
  const hits = judge(query, matches).map(({ evidence, needed, verdict }, index): Judged => {
    const match = matches[index]!;
    const isRepeat = verdict === 'injected' && shown.has(match.memory.text_hash);
    if (verdict === 'injected') shown.add(match.memory.text_hash);
    return {
      ...toHit(query, match, SNIPPET_BYTES),
      matched_terms: match.matchedTerms,
      evidence: Number(evidence.toFixed(2)),
      needed: Number(needed.toFixed(2)),
      verdict: isRepeat ? 'already_shown' : verdict,
      memory: match.memory,
    };
  });
  return { words, hits };
}

/** What a new session would get. Nothing is recorded. */
export async function previewRecall(context: Context, prompt: string, place: Place): Promise<RecallReport> {
  const { words, hits } = await judgePrompt(context, prompt, place);
  return {
    prompt: words,
    results: hits.map(({ memory: _, ...hit }) => hit),
    injected: injectedOf(hits).map((hit) => hit.uri),
  };
}

/** The block to inject for a prompt, if anything is worth it. `justShown` is in the same reply, and not yet recorded. */
export async function recall(
  context: Context,
  event: HookEvent,
  justShown: string[] = [],
): Promise<string | undefined> {
  const { agent, session_id, repo } = event;
  const { words, hits } = await judgePrompt(context, event.prompt ?? '', event, session_id, justShown);
  const injected = injectedOf(hits);
  const queryId = newId();
  transactAfterReply(context, async (writing) => {
    await markShown(writing, session_id, event.transient ? [] : injected.map(({ memory }) => memory.text_hash));
    await logRecall(writing, { id: queryId, phase: 'prompt', prompt: words, repo, agent, session_id }, hits);
  });
  if (injected.length === 0) return undefined;

  const rowBytes = Math.floor((LIMITS.recallBytes - TAG_BYTES) / injected.length) - 1;
  const session = (session_id ?? '').replace(/[^\w.:@/-]/g, '_');
  const rows = injected.map((hit) => clipBytes(defuseTags(rowOf(hit)), rowBytes));
  return [
    `<${RECALL_TAG} session_id="${session}" query_id="${queryId}" phase="prompt">`,
    ...rows,
    `</${RECALL_TAG}>`,
  ].join('\n');
}

function rowOf({ score, uri, snippet, memory }: Judged): string {
  // One line each, so that no text can pose as another row.
  const lines = snippet.split(/[\n\r\v\f\u0085\u2028\u2029]/).map((line) => line.trim());
  return `${score.toFixed(2)} | ${uri} | ${labelOf(memory)}${lines.filter(Boolean).join(' ⏎ ')}`;
}

function labelOf(memory: Row<'memories'>): string {
  if (memory.uri === HANDOFF_URI) return `Handoff, ${ageOf(memory.updated_at)}: `;
  const addsMeaning =
    hasOwnTitle(memory) && !memory.uri.includes(slugOf(memory.title)) && !memory.text.includes(memory.title);
  return addsMeaning ? `${clipBytes(memory.title, 120)}: ` : '';
}
