// Recall for a hook event: retrieve, gate, drop what the session has seen, render, and log.
import { v7 as newId } from 'uuid';
import type { Place } from '../../protocol/fields.ts';
import type { HookEvent, JudgedHit, RecallReport } from '../../protocol/recall.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import type { Actor } from '../accounts/actor.ts';
import type { DeferredWrites } from '../db/deferred-writes.ts';
import { CORPORA, type Corpus } from '../db/tables.ts';
import { marksOf } from '../memory/marks.ts';
import { viewFor } from '../memory/scopes.ts';
import type { Candidate } from './candidates.ts';
import { matchedWordsOf } from './features/term-matches.ts';
import { judge } from './gate.ts';
import { injectedOf, logRecall } from './log.ts';
import type { Meaning } from './meaning/meaning.ts';
import { queryText, retrieve } from './pipeline.ts';
import { RECALL_SNIPPET_BYTES, renderBlock, roundScore, toHit } from './render.ts';
import { similarityOf } from './features/cosines.ts';
import { markShown, shownAmong } from './shown.ts';
import type { Triggered } from './triggers/index.ts';
import { typedPartOf } from './triggers/prompt.ts';

/** A few more than can be injected, so that `memhub recall` can show the near misses. Notes get the places first. */
const CANDIDATES: Record<Corpus, number> = { notes: 6, documents: 3 };

/** With no snippet yet: cutting one takes longer than finding the candidate, and most are never shown. */
interface Judged extends Pick<
  JudgedHit,
  'id' | 'score' | 'matched_terms' | 'evidence' | 'needed' | 'similarity' | 'verdict'
> {
  candidate: Candidate;
}

export interface RecallOptions {
  maxBytes: number;
  /** The keys of texts that are in the same reply, and so not yet recorded as shown. */
  justShown?: string[];
  deferred: DeferredWrites;
  meaning: Meaning;
}

/** The block to inject, if anything passes the gate. */
export async function recall(
  actor: Actor,
  event: HookEvent,
  { phase, text }: Triggered,
  { maxBytes, justShown, deferred, meaning }: RecallOptions,
): Promise<string | undefined> {
  const { agent, session_id, repo, log_prompt = true } = event;
  const hits = await retrieveAndJudge(actor, text, event, meaning);
  await markRepeats(actor, hits, session_id, justShown);
  const injected = injectedOf(hits).map(({ candidate }) => candidate);
  const query_id = newId();
  deferred.add(actor, async (tx) => {
    await markShown(tx, session_id, event.transient ? [] : injected.map(shownKeyOf));
    await logRecall(
      tx,
      { id: query_id, phase, prompt: log_prompt ? text : '', repo, agent, session_id },
      log_prompt ? hits : hits.map((hit) => ({ ...hit, matched_terms: [] })),
    );
  });
  if (injected.length === 0) return undefined;
  const marks = await marksOf(
    actor,
    injected.map(({ memory }) => memory),
  );
  return renderBlock(injected, marks, { session_id, query_id, phase }, maxBytes);
}

/** What a prompt would get in a new session. Nothing is recorded. */
export async function previewRecall(
  actor: Actor,
  { prompt: typed, ...place }: RouteRequest<'previewRecall'>,
  meaning: Meaning,
): Promise<RecallReport> {
  const prompt = queryText(typedPartOf(typed) ?? '');
  const hits = await retrieveAndJudge(actor, prompt, place, meaning);
  await markRepeats(actor, hits);
  return {
    prompt,
    results: hits.map(({ candidate, ...judgement }) => ({ ...toHit(candidate, RECALL_SNIPPET_BYTES), ...judgement })),
    injected: injectedOf(hits).map(({ candidate }) => candidate.memory.uri),
  };
}

async function retrieveAndJudge(
  actor: Actor,
  text: string,
  request: Place & { threshold?: number },
  source: Meaning,
): Promise<Judged[]> {
  const meaning = source.of(text, 'hook');
  const view = await viewFor(actor, request);
  const candidates: Candidate[] = [];
  for (const corpus of CORPORA)
    candidates.push(...(await retrieve(actor, { text, view, meaning, corpus, limit: CANDIDATES[corpus] })));

  return judge(
    candidates.map(({ features }) => features),
    request.threshold,
  ).map(({ probability, needed, verdict }, index) => {
    const candidate = candidates[index]!;
    const { cosines } = candidate.features.meaning ?? {};
    return {
      id: candidate.memory.id,
      score: roundScore(candidate),
      matched_terms: matchedWordsOf(candidate.matches),
      similarity: cosines && Number(similarityOf(cosines).toFixed(2)),
      evidence: Number(probability.toFixed(3)),
      needed: Number(needed.toFixed(3)),
      verdict,
      candidate,
    };
  });
}

/** Changes the verdict on each text that the session has seen, or that a better hit has too. */
async function markRepeats(actor: Actor, hits: Judged[], sessionId?: string, justShown: string[] = []): Promise<void> {
  const passed = injectedOf(hits);
  const keys = passed.map(({ candidate }) => shownKeyOf(candidate));
  const shown = new Set([...justShown, ...(await shownAmong(actor, sessionId, keys))]);
  for (const [index, key] of keys.entries()) {
    if (shown.has(key)) passed[index]!.verdict = 'already_shown';
    shown.add(key);
  }
}

/** A note counts as shown whole, a document passage by passage. */
function shownKeyOf({ memory, passage }: Candidate): string {
  return memory.document_format && passage.start > 0 ? `${memory.text_hash} ${passage.start}` : memory.text_hash;
}
