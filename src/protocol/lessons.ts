// Drawing lessons from past sessions, and cues for notes. The hub writes each prompt and checks each reply, whoever asks the model.
import * as z from 'zod';
import { Name, Place } from './fields.ts';
import { Proposal } from './proposals.ts';
import { forUsers } from './route.ts';

/** Every prompt starts with it, so that no such run is ever stored as a past session. */
export const LEARN_TAG = '<memhub-learn>';
/** The system prompt. It takes the place of an agent's own, which is long and about coding. */
export const LEARN_ROLE = 'You read what you are given and reply with JSON. You have no tools.';

export const LESSON_LIMITS = { replyChars: 100_000, notesPerCall: 20, sessions: 1000, tokens: 10_000_000 } as const;

const Tokens = z.int().min(0).describe('An estimate, for the prompt and the reply');

const SessionJob = z.object({
  kind: z.literal('lessons'),
  agent: Name,
  session_id: Name,
  title: z.string(),
  project: Place.shape.project,
  from_turn: z.int().min(0),
  to_turn: z.int().min(1).describe('The first turn that it leaves out'),
  hash: z.string().describe('Of those turns, since the last may still grow'),
  again: z.boolean().optional(),
  tokens: Tokens,
});
export type SessionJob = z.infer<typeof SessionJob>;

const CuesJob = z.object({
  kind: z.literal('cues'),
  notes: z.array(z.object({ id: Name, version: z.int() })).max(LESSON_LIMITS.notesPerCall),
  tokens: Tokens,
});
export type CuesJob = z.infer<typeof CuesJob>;

/** One call of a model. */
export const LearningJob = z.discriminatedUnion('kind', [SessionJob, CuesJob]);
export type LearningJob = z.infer<typeof LearningJob>;

const PlanLearning = Place.extend({
  all: z.boolean().optional().describe('Every project'),
  except_repos: z.array(z.string()).max(1000).default([]),
  session_id: Name.optional().describe('Only this session'),
  again: z.boolean().optional().describe('With `session_id`: also the turns that were read before'),
  agent: Name.optional().describe("Only this agent's sessions"),
  only: z.enum(['lessons', 'cues']).optional(),
  limit: z.int().min(1).max(LESSON_LIMITS.sessions).default(20).describe('Of sessions'),
  max_tokens: z.int().min(1).max(LESSON_LIMITS.tokens).default(150_000),
});

const LearningPlan = z.object({
  model: z.string().nullable().describe("The hub's chat model, and where it runs"),
  jobs: z.array(LearningJob),
  max_tokens: z.int(),
  sessions_left: z.int().describe('Those that the jobs do not finish'),
  notes_left: z.int(),
});
export type LearningPlan = z.infer<typeof LearningPlan>;

export const DroppedLesson = z.object({
  text: z.string(),
  reason: z.enum(['malformed', 'no_evidence', 'weak_evidence', 'repeat']),
  repeats: z.string().optional().describe("A memory's URI, or which kind of proposal"),
});
export type DroppedLesson = z.infer<typeof DroppedLesson>;

const Learnt = z.object({
  proposals: z.array(Proposal),
  dropped: z.array(DroppedLesson),
  cued: z.int().describe('How many notes got cues'),
  problem: z
    .object({ message: z.string(), is_lasting: z.boolean().describe('Other jobs would fail too') })
    .optional()
    .describe('Why the job stays undone'),
});
export type Learnt = z.infer<typeof Learnt>;

const OneJob = z.object({ job: LearningJob });
const FinishJob = OneJob.extend({
  reply: z.string().max(LESSON_LIMITS.replyChars).optional().describe('Without one, the hub asks its chat model'),
});

// prettier-ignore
export const LESSON_ROUTES = {
  planLearning: forUsers('POST /lessons/plan', 'What there is to learn from, and about how many tokens it takes', PlanLearning, LearningPlan),
  getLearningPrompt: forUsers('POST /lessons/prompt', 'The prompt for one job of a plan', OneJob, z.object({ prompt: z.string() })),
  finishLearningJob: forUsers('POST /lessons', "Check a model's reply to a job, and propose its lessons or store its cues", FinishJob, Learnt),
};
