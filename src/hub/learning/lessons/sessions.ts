// A job that reads part of a session: its prompt, and the proposals that are made of the reply.
import * as z from 'zod';
import { fitCues } from '../../../protocol/cues.ts';
import { MemhubError } from '../../../protocol/errors.ts';
import type { DroppedLesson, Learnt, SessionJob } from '../../../protocol/lessons.ts';
import { clipBytes, oneLine } from '../../../protocol/text.ts';
import { type Actor, newRow, transact } from '../../accounts/actor.ts';
import type { Row } from '../../db/tables.ts';
import { cleaned } from '../../memory/history/passages.ts';
import { findSession } from '../../memory/history/rows.ts';
import type { Meaning } from '../../recall/meaning/meaning.ts';
import { hashText } from '../../text/clean.ts';
import { type StoredLesson, toProposal } from '../proposals/rows.ts';
import { type Part, readPart } from './digest.ts';
import { bearsOn, findQuote } from './evidence.ts';
import { findRepeated, knownPreferences, knownProposals, notesLike, viewOfRepo } from './known.ts';
import INSTRUCTIONS from './lessons.md';
import { element, estimateTokens, itemsIn, promptOf, Strings } from './prompt.ts';

const FORMAT = '{"lessons":[{"evidence":"…","text":"…","cues":["…"],"files":[]}]}';
const MAX = { lessons: 6, textChars: 1000, quoteChars: 2000, shownQuoteBytes: 600, cues: 4, files: 3 };
/** What the prompt lists. */
const LISTED = { notes: 8, proposals: 8, bytes: 200, files: 20 };
/** For those lists and the reply. */
const OTHER_TOKENS = 1200;

const Draft = z.object({ text: z.string(), evidence: Strings, cues: Strings, files: Strings });
type Draft = z.infer<typeof Draft>;

export function tokensFor(digest: string): number {
  return estimateTokens(INSTRUCTIONS) + estimateTokens(digest) + OTHER_TOKENS;
}

export async function sessionPrompt(actor: Actor, job: SessionJob, meaning: Meaning): Promise<string> {
  const session = await findSession(actor, job);
  if (!job.again && session.learnt_turns >= job.to_turn)
    throw new MemhubError('conflict', 'Another run has read these turns.');
  const { digest, entries, files } = await readPart(actor, job, { from_turn: job.from_turn, to_turn: job.to_turn });
  const view = await viewOfRepo(actor, session.repo);
  const asked = entries.flatMap(({ kind, text }) => (kind === 'asked' ? text : [])).join('\n') || session.title;
  const known = [
    ...(await notesLike(actor, view, asked, LISTED.notes, meaning.of(asked, 'request'))),
    ...(await knownProposals(actor, view)).slice(0, LISTED.proposals),
  ];
  const paths = files.slice(0, LISTED.files).map(({ path }) => path);
  const data = [
    element('known', known.map(({ text }) => `\n- ${clipBytes(oneLine(text), LISTED.bytes)}`).join('')),
    element('files', paths.join('\n')),
    `<session>\n${digest}\n</session>`,
  ];
  return promptOf(INSTRUCTIONS, data, FORMAT);
}

export async function proposeLessons(actor: Actor, job: SessionJob, reply: string, meaning: Meaning): Promise<Learnt> {
  const drafts = itemsIn(reply, 'lessons', Draft).slice(0, MAX.lessons);
  const session = await findSession(actor, job);
  const part = await readPart(actor, job, { from_turn: job.from_turn, to_turn: job.to_turn });
  const view = await viewOfRepo(actor, session.repo);
  const known = [...(await knownProposals(actor, view)), ...(await knownPreferences(actor, view))];
  const [rows, dropped] = [[] as Row<'proposals'>[], [] as DroppedLesson[]];

  for (const draft of drafts) {
    const text = cleaned(draft?.text ?? '');
    const drop = (reason: DroppedLesson['reason'], repeats?: string): void =>
      void dropped.push({ text: clipBytes(text, MAX.textChars), reason, repeats });
    const lesson = draft && text && text.length <= MAX.textChars ? check(draft, text, part) : 'malformed';
    if (typeof lesson === 'string') {
      drop(lesson);
      continue;
    }
    const { repeated, vector } = await findRepeated(actor, view, text, known, meaning);
    if (repeated) {
      drop('repeat', repeated.name);
      continue;
    }
    known.push({ name: 'an open proposal', text, vector });
    rows.push({
      ...newRow(actor),
      reason: 'lesson',
      status: 'proposed',
      repo: session.repo,
      project: job.project ?? null,
      session_id: session.session_id,
      signature: hashText(`lesson ${session.repo} ${text}`),
      title: '',
      text,
      memory_id: null,
      change: null,
      lesson: JSON.stringify({ ...lesson, agent: session.agent, vector } satisfies StoredLesson),
    });
  }
  const stored = await transact(actor, (tx) => store(tx, job, rows));
  for (const { text } of rows.filter((row) => !stored.includes(row)))
    dropped.push({ text, reason: 'repeat', repeats: 'an earlier proposal' });
  return { proposals: stored.map(toProposal), dropped, cued: 0 };
}

function check(
  draft: Draft,
  text: string,
  { entries, files }: Part,
): Omit<StoredLesson, 'agent'> | DroppedLesson['reason'] {
  const [quote = ''] = draft.evidence;
  const entry = quote.length <= MAX.quoteChars && findQuote(entries, quote);
  if (!entry) return 'no_evidence';
  const evidence = clipBytes(oneLine(cleaned(quote)), MAX.shownQuoteBytes);
  if (!bearsOn(evidence, text)) return 'weak_evidence';
  // Only files that the session touched: a glob would bring the lesson up everywhere.
  const paths = files.map(({ path }) => path).filter((path) => draft.files.includes(path));
  return {
    evidence,
    said_by: entry.kind === 'asked' ? 'user' : 'agent',
    said_at: entry.at,
    turn: entry.turn,
    cues: fitCues(draft.cues.slice(0, MAX.cues)).cues,
    files: paths.slice(0, MAX.files),
  };
}

/** The proposals and the progress are stored together. If the session was forgotten meanwhile, neither is. */
async function store(tx: Actor, job: SessionJob, rows: Row<'proposals'>[]): Promise<Row<'proposals'>[]> {
  const { db, user } = tx;
  const session = await findSession(tx, job);
  const { hash } = await readPart(tx, job, { from_turn: job.from_turn, to_turn: job.to_turn });
  const read = Math.min(session.turns, hash === job.hash ? job.to_turn : job.to_turn - 1);
  if (job.from_turn <= session.learnt_turns && read > session.learnt_turns)
    await db.updateTable('past_sessions').set({ learnt_turns: read }).where('id', '=', session.id).execute();
  const stored: Row<'proposals'>[] = [];
  for (const row of rows) {
    const earlier = db.selectFrom('proposals').select('id').where('owner_id', '=', user.id);
    if (await earlier.where('signature', '=', row.signature).executeTakeFirst()) continue;
    await db.insertInto('proposals').values(row).execute();
    stored.push(row);
  }
  return stored;
}
