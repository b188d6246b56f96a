// The reply to a hook's event, which draws on recall, learning and automation.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { HookEvent, HookReply } from '../../protocol/hook-events.ts';
import { type Actor, transact } from '../accounts/actor.ts';
import { applyEventRules } from '../automation/apply-event-rules.ts';
import { checkCommand, listRules } from '../automation/command-rules.ts';
import { capture } from '../learning/observations/capture.ts';
import { approvalNotice } from '../learning/proposals/decide.ts';
import { SAVE_AFTER_STRUGGLE, savePromptFor, warmUpSavePrompts } from '../learning/save-prompts.ts';
import { boot, needsBoot } from '../recall/boot.ts';
import type { Meaning } from '../recall/meaning/meaning.ts';
import { recall, type Recalled } from '../recall/recall.ts';
import { forgetRecalled } from '../recall/shown.ts';
import { type Triggered, triggeredBy } from '../recall/triggers/index.ts';
import type { Services } from './services.ts';

type HookServices = Pick<Services, 'database' | 'deferred' | 'notifier' | 'meaning' | 'jobs' | 'log'>;

export async function dispatch(actor: Actor, event: HookEvent, services: HookServices): Promise<HookReply> {
  const { database, deferred, notifier, jobs, log } = services;
  // A key for one knowledge base starts no task, and records nothing that would be saved elsewhere.
  const hasFullKey = !actor.key.kb_id;
  if (hasFullKey) await capture(actor, event, { deferred, onSessionEnd: () => jobs.consolidate.runSoon() });
  if (event.type === 'session_start') setImmediate(() => services.meaning.warmUp());
  const reply = await replyTo(actor, event, services);
  if (event.type === 'session_start') setImmediate(warmUpSavePrompts);
  if (hasFullKey) {
    const options = { notifier, onWebhookQueued: () => jobs.deliver.runSoon() };
    // After the reply, so that no rule delays the agent.
    deferred.track(
      nextTurn()
        .then(() => applyEventRules({ ...actor, db: database.db }, event, options))
        .catch((error) => log(`event rules: ${messageOf(error)}`)),
    );
  }
  return reply;
}

async function replyTo(actor: Actor, event: HookEvent, services: HookServices): Promise<HookReply> {
  if (event.type === 'file') return addContext(actor, event, services);
  if (event.type !== 'pre_exec')
    return { ...(await addContext(actor, event, services)), rules_digest: (await listRules(actor)).digest };
  const checked = await checkCommand(actor, event, services.deferred);
  if (checked.decision === 'deny') return checked;
  // A fault in recall must not cost the agent a rule's warning.
  const added = await addContext(actor, event, services).catch(
    (error) => void services.log(`recall: ${messageOf(error)}`),
  );
  return { ...checked, context: joined(checked.context, added?.context), recalled: added?.recalled };
}

async function addContext(actor: Actor, event: HookEvent, { deferred, meaning }: HookServices): Promise<HookReply> {
  if (event.missed) await transact(actor, (tx) => forgetRecalled(tx, event.session_id));
  const booted = (await needsBoot(actor, event)) ? await boot(actor, event, deferred) : undefined;
  const subjects = triggeredBy(event);
  const savePrompt = requestToSave(event, subjects, meaning);
  const maxBytes = savePrompt.then((text = '') => LIMITS.recallBytes - Buffer.byteLength(text));
  let recalled: Recalled | undefined;
  for (const subject of subjects)
    recalled ??= await recall(actor, event, subject, { maxBytes, justShown: booted?.shown, deferred, meaning });
  return {
    decision: 'allow',
    context: joined(booted?.text, recalled?.block, await savePrompt),
    notice: booted && event.source !== 'compact' && !event.subagent ? await approvalNotice(actor) : undefined,
    recalled: recalled?.summary,
  };
}

async function requestToSave(event: HookEvent, subjects: Triggered[], meaning: Meaning): Promise<string | undefined> {
  // A subagent's task is another model's words, and it may have no tool to save with.
  if (event.subagent) return undefined;
  if (event.type === 'post_exec') return event.struggled ? SAVE_AFTER_STRUGGLE : undefined;
  const subject = subjects.find((each) => 'text' in each);
  if (!subject?.typed) return undefined;
  // A follow-up's vector is mostly of what the agent said.
  const embedded = subject.typed === subject.text ? await meaning.ofSubject(subject) : undefined;
  return savePromptFor(subject.typed, embedded?.vector);
}

function joined(...texts: (string | undefined)[]): string | undefined {
  return texts.filter(Boolean).join('\n\n') || undefined;
}
