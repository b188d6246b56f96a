// Past sessions: what a client draws from agents' transcripts, and how it is searched. It is private to its user.
import * as z from 'zod';
import { BackupsLeft, Name, Place, RepoPath, Time } from './fields.ts';
import { forUsers } from './route.ts';

/** Before its id, where a past session stands among memories. */
export const SESSION_SCHEME = 'session://';

export const HISTORY_LIMITS = {
  /** In one request. Hooks wait while the hub indexes it. */
  sessions: 100,
  turns: 1000,
  entries: 500,
  entryChars: 20_000,
  files: 1000,
} as const;

/** `said` is what the agent wrote along the way, and `concluded` how it ended the turn. */
export const EntryKind = z.enum(['asked', 'planned', 'said', 'concluded', 'fixed']);
export type EntryKind = z.infer<typeof EntryKind>;

const Text = z.string().max(HISTORY_LIMITS.entryChars);

const Entry = z.discriminatedUnion('kind', [
  z.object({ kind: EntryKind.exclude(['fixed']), text: Text }),
  z.object({
    kind: z.literal('fixed'),
    command: Text,
    error: Text.describe("The lines that name the failure's cause"),
    remedy: Text.describe('What then worked'),
  }),
]);
export type Entry = z.infer<typeof Entry>;

/** A prompt, and all that the agent did until the next. */
const Turn = z.object({ at: Time, entries: z.array(Entry).max(HISTORY_LIMITS.entries) });
export type Turn = z.infer<typeof Turn>;

const SessionKey = z.object({ agent: Name, session_id: Name.describe("The agent's own id for it") });

export const SessionDraft = SessionKey.extend({
  repo: Place.shape.repo.describe('None for a session in the home folder'),
  branch: Place.shape.branch.describe('The last one that it was on'),
  cwd: z.string().max(5000),
  title: z.string().max(1000).optional().describe('Default: the start of its first prompt'),
  resume: z.string().max(6000).describe('The shell command that resumes it'),
  ended_at: Time,
  from_turn: z.int().min(0).default(0).describe('`turns` take the place of the stored ones from this one on'),
  turns: z.array(Turn).max(HISTORY_LIMITS.turns),
  has_more: z
    .boolean()
    .optional()
    .describe('Later turns follow in another request, so the stored ones stay until then'),
  files: z
    .array(z.object({ path: RepoPath.describe("From the repository's top"), edited: z.boolean() }))
    .max(HISTORY_LIMITS.files)
    .default([])
    .describe('They add to the stored ones'),
});
export type SessionDraft = z.infer<typeof SessionDraft>;

const SavedSession = SessionKey.extend({
  status: z
    .enum(['created', 'updated', 'unchanged', 'forgotten', 'incomplete'])
    .describe('Nothing is stored if the user has `forgotten` it, or if the turns before `from_turn` are missing'),
});
export type SavedSession = z.infer<typeof SavedSession>;

export const PastSession = SessionKey.extend({
  title: z.string(),
  repo: z.string().nullable(),
  branch: z.string().nullable(),
  cwd: z.string(),
  resume: z.string(),
  started_at: z.string(),
  ended_at: z.string(),
  turns: z.int(),
  learnt_turns: z.int().describe('How many of them lessons were drawn from'),
});
export type PastSession = z.infer<typeof PastSession>;

export const SearchHistory = Place.extend({
  query: z
    .string()
    .default('')
    .describe('Any words, which may name a day, as in "last Tuesday". Empty lists the latest'),
  when: z.string().max(200).optional().describe('A day or a period, such as "yesterday", "last week" or 2026-03-31'),
  file: RepoPath.optional().describe('Only sessions that touched this file, or one in this folder'),
  agent: Name.optional().describe('Only sessions of this agent, such as codex'),
  all: z.boolean().optional().describe('Look in every project'),
  unlearnt: z.boolean().optional().describe('Only sessions with turns that no lesson was drawn from yet'),
  utc_offset: z.int().min(-900).max(900).default(0).describe("Minutes by which the caller's clock is ahead of UTC"),
  limit: z.int().min(1).max(100).default(10),
  offset: z.int().min(0).max(1_000_000).default(0),
});

export const SessionHit = PastSession.extend({
  excerpt: z.string(),
  turn: z.int().describe('The one that the excerpt starts in, from 0'),
  score: z.number().optional().describe('From 0 to 1, if there were words to match'),
});
export type SessionHit = z.infer<typeof SessionHit>;

const HistoryReply = z.object({
  results: z.array(SessionHit),
  sessions: z.int().describe('How many were searched'),
  period: z.object({ since: z.string(), until: z.string() }).optional().describe('What a named day was taken to mean'),
});

const SessionRef = z.object({
  session_id: Name.describe('Its id, or a start of it that no other has'),
  agent: Name.optional(),
});

export const ReadSession = SessionRef.extend({
  from_turn: z.int().min(0).default(0),
  max_chars: z
    .int()
    .min(1000)
    .max(1_000_000)
    .default(20_000)
    .describe('Whole turns are given until they have this many'),
});

export const SessionText = PastSession.extend({
  entries: z.array(z.object({ turn: z.int(), at: z.string(), kind: EntryKind, text: z.string() })),
  files: z.array(z.object({ path: z.string(), edited: z.boolean() })),
  next_turn: z.int().nullable().describe('The `from_turn` for the rest'),
});
export type SessionText = z.infer<typeof SessionText>;

const HistorySummary = z.object({
  sessions: z.int(),
  sessions_here: z.int(),
  projects: z.int(),
  repos: z.array(z.string()).describe('Those projects, without the home folder'),
  agents: z.record(z.string(), z.int()).describe('How many sessions each had'),
  since: z.string().nullable(),
});
export type HistorySummary = z.infer<typeof HistorySummary>;

const SaveHistory = z.object({ sessions: z.array(SessionDraft).max(HISTORY_LIMITS.sessions) });

// prettier-ignore
export const HISTORY_ROUTES = {
  saveHistory: forUsers('POST /history', 'Store past sessions, or their new turns', SaveHistory, z.object({ items: z.array(SavedSession) })),
  summariseHistory: forUsers('GET /history', "How many of the caller's past sessions are stored", Place, HistorySummary),
  searchHistory: forUsers('POST /history/search', "Search or list the caller's past sessions", SearchHistory, HistoryReply),
  readPastSession: forUsers('GET /history/:session_id', 'Read what is kept of a past session', ReadSession, SessionText),
  forgetPastSession: forUsers('DELETE /history/:session_id', 'Erase a past session, and keep it out', SessionRef, PastSession.extend(BackupsLeft.shape)),
};
