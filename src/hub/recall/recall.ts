// Recall for a hook event: retrieve, gate, drop what the session has seen, render, and log.
import { partition } from 'es-toolkit';
import { v7 as newId } from 'uuid';
import type { Place } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { JudgedHit, RecallReport } from '../../protocol/recall.ts';
import type { HookEvent } from '../../protocol/hook-events.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import type { Actor } from '../accounts/actor.ts';
import type { DeferredWrites } from '../db/deferred-writes.ts';
import type { Corpus } from '../db/corpora.ts';
import { marksOf } from '../memory/marks.ts';
import { type View, viewFor } from '../memory/scopes.ts';
import type { Candidate } from './candidates.ts';
import { correctionsFor, heed, heedForSession } from './corrections/heed.ts';
import { correctionsOn } from './corrections/read.ts';
import { keyOf, type Subject, subjectOfPrompt } from './corrections/subject.ts';
import { similarityOf } from './features/cosines.ts';
import { errorTieOf } from './features/error-tie.ts';
import { matchedWordsOf } from './features/term-matches.ts';
import {
  type RecalledSession,
  rowOfSession,
  sessionForError,
  sessionForPrompt,
  toJudgedSession,
} from './history/recall.ts';
import { preferPackage } from './in-hand.ts';
import { injectedOf, logRecall } from './log.ts';
import type { Meaning } from './meaning/meaning.ts';
import { isFromGit, ownFirst } from './own-first.ts';
import { queryText, retrieve } from './pipeline.ts';
import { RECALL_SNIPPET_BYTES, renderBlock, roundScore, rowOf, summaryOf, toHit } from './render.ts';
import { claim, type Hit, markRepeats, shownKeyOf } from './repeats.ts';
import { hasAnchors, retrieveByAnchors } from './retrievers/anchors.ts';
import { contextOf, markShown } from './shown.ts';
import type { Triggered } from './triggers/index.ts';
import { typedPartOf } from '../../protocol/typed-prompt.ts';
import { judgeCurrent } from './updates.ts';

/** A few more than can be injected, so that `memhub recall` can show the near misses. Notes get the places first. */
const CANDIDATES: Record<Corpus, number> = { notes: 6, documents: 3 };

/** With no snippet yet: cutting one takes longer than finding the candidate, and most are never shown. */
type Judged = Hit & { candidate: Candidate } & Pick<
    JudgedHit,
    'id' | 'score' | 'matched_terms' | 'evidence' | 'needed' | 'similarity'
  >;

type Request = Place & Pick<HookEvent, 'threshold' | 'session_id'>;

export interface RecallOptions {
  /** What else is in the reply may depend on the prompt's vector too. */
  maxBytes: Promise<number>;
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
  const { agent, session_id, repo, branch, log_prompt = true } = event;
  const { phase } = triggered;
  const context = contextOf(event);
  if ('anchors' in triggered && !(await hasAnchors(actor, triggered.anchors))) return undefined;
  const { hits, past } = await retrieveAndJudge(actor, triggered, event, meaning, context);
  const all = [...hits, ...past];
  await markRepeats(actor, all, context, justShown);
  leaveNotesTheirPlaces(all);
  if (phase !== 'prompt') await claim(actor, all, context);
  const injected = injectedOf(all);
  const withheld = all.filter(({ verdict }) => verdict === 'marked_wrong').map(({ shownKey }) => `wrong ${shownKey}`);
  // Tool calls are many, so only those that recall something are logged, and none with its command or its output.
  const isSilentTool = phase !== 'prompt' && injected.length === 0;
  if (isSilentTool && withheld.length === 0) return undefined;

  const query_id = newId();
  const prompt = ('text' in triggered && log_prompt && triggered.typed) || '';
  // Matched words are logged only if they are the user's own, or a note's.
  const isTyped = 'anchors' in triggered || prompt === triggered.text;
  deferred.add(actor, async (tx) => {
    // That a correction kept one silent is logged once in a session.
    if (isSilentTool && (await markShown(tx, context, withheld)).length === 0) return;
    if (phase === 'prompt' && !event.transient)
      await markShown(
        tx,
        context,
        injected.map(({ shownKey }) => shownKey),
      );
    const logged = isTyped ? hits : hits.map((hit) => ({ ...hit, matched_terms: [] }));
    const subject_key = isTyped ? undefined : keyOf(tx, phase, triggered.text);
    await logRecall(tx, { id: query_id, phase, prompt, subject_key, repo, branch, agent, session_id }, [
      ...logged,
      ...past.map(({ row, ...judgement }) => ({ id: row.id, ...judgement })),
    ]);
  });
  if (injected.length === 0) return undefined;
  const [notes, sessions] = [injectedOf(hits).map(({ candidate }) => candidate), injectedOf(past)];
  const marks = await marksOf(
    actor,
    notes.map(({ memory }) => memory),
  );
  const rows = [
    ...notes.map((note) => rowOf(note, marks.get(note.memory.id))),
    ...(await Promise.all(sessions.map(rowOfSession))),
  ];
  return {
    block: renderBlock(rows, { session_id, query_id, phase }, await maxBytes),
    summary: summaryOf([
      ...notes.map(({ memory }) => memory.title),
      ...sessions.map(({ row }) => `past session: ${row.title}`),
    ]),
  };
}

function leaveNotesTheirPlaces(notesFirst: Hit[]): void {
  const askedForFirst = partition(injectedOf(notesFirst), ({ corrected }) => corrected).flat();
  for (const hit of askedForFirst.slice(LIMITS.recalledMemories)) hit.verdict = 'outranked';
}

/** What a prompt would get in a new session. Nothing is recorded. */
export async function previewRecall(
  actor: Actor,
  { prompt: typed, ...place }: RouteRequest<'previewRecall'>,
  meaning: Meaning,
): Promise<RecallReport> {
  const prompt = queryText(typedPartOf(typed) ?? '');
  const { hits, past } = await retrieveAndJudge(actor, { phase: 'prompt', text: prompt }, place, meaning);
  await markRepeats(actor, hits);
  leaveNotesTheirPlaces([...hits, ...past]);
  const [corrections = []] = await correctionsOn(actor, [
    { ...subjectOfPrompt(actor, prompt), repo: place.repo ?? '' },
  ]);
  return {
    prompt,
    repo: place.repo ?? null,
    corrections,
    results: hits.map(({ candidate, shownKey: _key, twinKeys: _twins, ...judgement }) => ({
      ...toHit(candidate, RECALL_SNIPPET_BYTES),
      ...judgement,
    })),
    injected: injectedOf(hits).map(({ candidate }) => candidate.memory.uri),
    past_session: past.map(toJudgedSession)[0],
  };
}

async function candidatesFor(
  actor: Actor,
  triggered: Triggered,
  place: Request,
  source: Meaning,
  context?: string,
): Promise<{ view: View; candidates: Candidate[]; past?: RecalledSession }> {
  if ('anchors' in triggered) {
    const view = await viewFor(actor, place);
    const findTied = async (within: View): Promise<Candidate[]> =>
      preferPackage(
        await retrieveByAnchors(actor, triggered.anchors, { view: within, limit: CANDIDATES.notes, context }),
        view.package,
      );
    return { view, candidates: await ownFirst(view, findTied) };
  }
  const { text, typed = text, phase } = triggered;
  const meaning = source.ofSubject(triggered);
  const view = await viewFor(actor, place);
  const find = (corpus: Corpus, within: View): Promise<Candidate[]> =>
    retrieve(actor, { text, view: within, meaning, corpus, limit: CANDIDATES[corpus] });
  const candidates = [...(await ownFirst(view, (within) => find('notes', within))), ...(await find('documents', view))];
  for (const each of candidates) {
    if (phase === 'error') each.features.tie = errorTieOf(text, each);
    each.score = each.features.tie?.strength ?? each.score;
    each.features.isFollowUp = typed !== text;
  }
  if (phase === 'error') candidates.sort((a, b) => Number(isFromGit(a)) - Number(isFromGit(b)) || b.score - a.score);
  // History is in no knowledge base. A follow-up is about the session that it is in.
  if (actor.key.kb_id || typed !== text) return { view, candidates };
  const occasion = { view, meaning, session_id: place.session_id, threshold: place.threshold };
  return {
    view,
    candidates,
    past: await (phase === 'error' ? sessionForError : sessionForPrompt)(actor, text, occasion),
  };
}

async function retrieveAndJudge(
  actor: Actor,
  triggered: Triggered,
  request: Request,
  meaning: Meaning,
  context?: string,
): Promise<{ hits: Judged[]; past: RecalledSession[] }> {
  const { view, candidates, past } = await candidatesFor(actor, triggered, request, meaning, context);
  const gated = await judgeCurrent(actor, view, candidates, request.threshold);
  // The user's row came with the key, so one who has corrected nothing pays no query for it.
  const corrections = actor.user.corrected_at
    ? await correctionsFor(actor, view, await subjectOf(actor, triggered, candidates, meaning))
    : [];
  const judged = await heed(actor, { view, text: 'text' in triggered ? triggered.text : '' }, gated, corrections);
  const hits = judged.map(({ candidate, twins, probability, needed, verdict, corrected }) => {
    const { tie, meaning: { cosines } = {} } = candidate.features;
    return {
      id: candidate.memory.id,
      score: roundScore(candidate),
      matched_terms: tie?.name ? [tie.name] : matchedWordsOf(candidate.matches),
      similarity: cosines && Number(similarityOf(cosines).toFixed(2)),
      evidence: Number(probability.toFixed(3)),
      needed: Number(needed.toFixed(3)),
      verdict,
      corrected,
      candidate,
      shownKey: shownKeyOf(candidate),
      twinKeys: twins.map(({ text_hash }) => text_hash),
    };
  });
  return { hits, past: past ? [heedForSession(past, corrections)] : [] };
}

async function subjectOf(actor: Actor, triggered: Triggered, found: Candidate[], meaning: Meaning): Promise<Subject> {
  const { phase } = triggered;
  const texts = 'text' in triggered ? [triggered.text] : found.flatMap(({ features }) => features.tie?.name ?? []);
  if (phase !== 'prompt' || 'anchors' in triggered)
    return { phase, keys: texts.map((text) => keyOf(actor, phase, text)) };
  return subjectOfPrompt(actor, triggered.text, await meaning.ofSubject(triggered));
}
