// One job of either kind, from its prompt to what is stored.
import { MemhubError } from '../../../protocol/errors.ts';
import { LEARN_ROLE, type LearningJob, type Learnt, LESSON_LIMITS } from '../../../protocol/lessons.ts';
import type { RouteRequest } from '../../../protocol/routes.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { Writer } from '../../memory/transaction.ts';
import { ModelError } from '../../models/endpoint.ts';
import { attempt, type Model } from '../../models/model.ts';
import type { Meaning } from '../../recall/meaning/meaning.ts';
import { cuesPrompt, storeCues } from './cues.ts';
import { proposeLessons, sessionPrompt } from './sessions.ts';

export function promptFor(actor: Actor, job: LearningJob, meaning: Meaning): Promise<string> {
  return job.kind === 'cues' ? cuesPrompt(actor, job) : sessionPrompt(actor, job, meaning);
}

export async function finishJob(
  writer: Writer,
  { job, reply }: RouteRequest<'finishLearningJob'>,
  { chat, meaning }: { chat?: Model; meaning: Meaning },
): Promise<Learnt> {
  async function ask(): Promise<string> {
    if (!chat) throw new MemhubError('invalid_input', 'The hub has no chat model.', 'Send a `reply`.');
    const text = await chat.chat(LEARN_ROLE, await promptFor(writer, job, meaning));
    if (text.length > LESSON_LIMITS.replyChars) throw new ModelError("The model's reply is too long.", 'input');
    return text;
  }
  async function finish(): Promise<Learnt> {
    const text = reply ?? (await ask());
    return job.kind === 'cues' ? storeCues(writer, job, text) : proposeLessons(writer, job, text, meaning);
  }
  const { value, problem } = await attempt(finish());
  if (value) return value;
  const { message, fault } = problem!;
  return { proposals: [], dropped: [], cued: 0, problem: { message, is_lasting: fault !== 'input' } };
}
