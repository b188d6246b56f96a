// Recall for a hook event: retrieve, gate, drop what the session has seen, render, and log.
import { v7 as newId } from 'uuid';
import type { Place } from '../../protocol/fields.ts';
import type { HookEvent, JudgedHit, RecallReport } from '../../protocol/recall.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import type { Actor } from '../accounts/actor.ts';
import type { DeferredWrites } from '../db/deferred-writes.ts';
import { CORPORA, type Corpus } from '../db/tables.ts';
import { marksOf } from '../memory/marks.ts';
import { type View, viewFor } from '../memory/scopes.ts';
import type { Candidate } from './candidates.ts';
import { similarityOf } from './features/cosines.ts';
import { errorTieOf } from './features/error-tie.ts';
import { matchedWordsOf } from './features/term-matches.ts';
import { preferPackage } from './in-hand.ts';
import { injectedOf, logRecall } from './log.ts';
import type { Meaning } from './meaning/meaning.ts';
import { queryText, retrieve } from './pipeline.ts';
import { RECALL_SNIPPET_BYTES, renderBlock, roundScore, summaryOf, toHit } from './render.ts';
import { claim, type Hit, markRepeats, shownKeyOf } from './repeats.ts';
import { hasAnchors, retrieveByAnchors } from './retrievers/anchors.ts';
import { contextOf, markShown } from './shown.ts';
import type { Triggered } from './triggers/index.ts';
import { typedPartOf } from './triggers/prompt.ts';
import { judgeCurrent } from './updates.ts';

/** A few more than can be injected, so that `memhub recall` can show the near misses. Notes get the places first. */
const CANDIDATES: Record<Corpus, number> = { notes: 6, documents: 3 };

/** With no snippet yet: cutting one takes longer than finding the candidate, and most are never shown. */
type Judged = Hit & Pick<JudgedHit, 'id' | 'score' | 'matched_terms' | 'evidence' | 'needed' | 'similarity'>;

export interface RecallOptions {
  maxBytes: number;
  /** The keys of texts that are in the same reply, and so not yet recorded as shown. */
  justShown?: string[];
  deferred: DeferredWrites;
  meaning: Meaning;
}

export interface Recalled {
  block: string;
  /** For the user. */
  summary: string;
}

/** Undefined if nothing passes the gate. */
export async function recall(
  actor: Actor,
  event: HookEvent,
  triggered: Triggered,
  { maxBytes, justShown, deferred, meaning }: RecallOptions,
): Promise<Recalled | undefined> {
  const { agent, session_id, repo, log_prompt = true } = event;
  const { phase } = triggered;
  const context = contextOf(event);
  if ('anchors' in triggered && !(await hasAnchors(actor, triggered.anchors))) return undefined;
  const hits = await retrieveAndJudge(actor, triggered, event, meaning, context);
  await markRepeats(actor, hits, context, justShown);
  if (phase !== 'prompt') await claim(actor, hits, context);
  const injected = injectedOf(hits).map(({ candidate }) => candidate);
  // Tool calls are many, so only those that recall something are logged, and none with its command or its output.
  if (phase !== 'prompt' && injected.length === 0) return undefined;

  const query_id = newId();
  const prompt = ('text' in triggered && log_prompt && triggered.typed) || '';
  // Matched words are logged only if they are the user's own, or a note's.
  const isTyped = 'anchors' in triggered || prompt === triggered.text;
  deferred.add(actor, async (tx) => {
    if (phase === 'prompt' && !event.transient) await markShown(tx, context, injected.map(shownKeyOf));
    const logged = isTyped ? hits : hits.map((hit) => ({ ...hit, matched_terms: [] }));
    await logRecall(tx, { id: query_id, phase, prompt, repo, agent, session_id }, logged);
  });
  if (injected.length === 0) return undefined;
  const marks = await marksOf(
    actor,
    injected.map(({ memory }) => memory),
  );
  return {
    block: renderBlock(injected, marks, { session_id, query_id, phase }, maxBytes),
    summary: summaryOf(injected),
  };
}

/** What a prompt would get in a new session. Nothing is recorded. */
export async function previewRecall(
  actor: Actor,
  { prompt: typed, ...place }: RouteRequest<'previewRecall'>,
  meaning: Meaning,
): Promise<RecallReport> {
  const prompt = queryText(typedPartOf(typed) ?? '');
  const hits = await retrieveAndJudge(actor, { phase: 'prompt', text: prompt }, place, meaning);
  await markRepeats(actor, hits);
  return {
    prompt,
    results: hits.map(({ candidate, twinKeys: _, ...judgement }) => ({
      ...toHit(candidate, RECALL_SNIPPET_BYTES),
      ...judgement,
    })),
    injected: injectedOf(hits).map(({ candidate }) => candidate.memory.uri),
  };
}

async function candidatesFor(
  actor: Actor,
  triggered: Triggered,
  place: Place,
  source: Meaning,
  context?: string,
): Promise<{ view: View; candidates: Candidate[] }> {
  if ('anchors' in triggered) {
    const view = await viewFor(actor, place);
    const tied = await retrieveByAnchors(actor, triggered.anchors, { view, limit: CANDIDATES.notes, context });
    return { view, candidates: preferPackage(tied, view.package) };
  }
  const { text, typed = text, phase } = triggered;
  const meaning = source.of(text, 'hook');
  const view = await viewFor(actor, place);
  const candidates: Candidate[] = [];
  for (const corpus of CORPORA)
    candidates.push(...(await retrieve(actor, { text, view, meaning, corpus, limit: CANDIDATES[corpus] })));
  for (const each of candidates) {
    if (phase === 'error') each.features.tie = errorTieOf(text, each);
    each.score = each.features.tie?.strength ?? each.score;
    each.features.isFollowUp = typed !== text;
  }
  return { view, candidates: phase === 'error' ? candidates.sort((a, b) => b.score - a.score) : candidates };
}

async function retrieveAndJudge(
  actor: Actor,
  triggered: Triggered,
  request: Place & { threshold?: number },
  meaning: Meaning,
  context?: string,
): Promise<Judged[]> {
  const { view, candidates } = await candidatesFor(actor, triggered, request, meaning, context);
  const judged = await judgeCurrent(actor, view, candidates, request.threshold);
  return judged.map(({ candidate, twins, probability, needed, verdict }) => {
    const { tie, meaning: { cosines } = {} } = candidate.features;
    return {
      id: candidate.memory.id,
      score: roundScore(candidate),
      matched_terms: tie?.name ? [tie.name] : matchedWordsOf(candidate.matches),
      similarity: cosines && Number(similarityOf(cosines).toFixed(2)),
      evidence: Number(probability.toFixed(3)),
      needed: Number(needed.toFixed(3)),
      verdict,
      candidate,
      twinKeys: twins.map(({ text_hash }) => text_hash),
    };
  });
}
