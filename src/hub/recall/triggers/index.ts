import type { Phase } from '../../../protocol/recall.ts';
import type { HookEvent } from '../../../protocol/hook-events.ts';
import { queryText } from '../pipeline.ts';
import { errorTrigger } from './error.ts';
import { promptTrigger } from './prompt.ts';
import { commandTrigger, fileTrigger } from './tools.ts';
import type { Subject, Trigger } from './trigger.ts';

/** Its texts are from `queryText`. */
export type Triggered = Subject & { phase: Phase };

/** Of those that apply to an event, the first that recalls anything answers it. */
const TRIGGERS: Trigger[] = [promptTrigger, errorTrigger, commandTrigger, fileTrigger];

export function triggeredBy(event: HookEvent): Triggered[] {
  // A tool's hook that cannot reach the model has nobody to tell.
  if (event.transient && event.type !== 'prompt') return [];
  return TRIGGERS.flatMap(({ phase, subjectOf }) => {
    const subject = subjectOf(event);
    return subject ? { phase, ...cleaned(subject) } : [];
  });
}

function cleaned(subject: Subject): Subject {
  if ('anchors' in subject) return subject;
  const text = queryText(subject.text);
  return { text, typed: subject.typed === subject.text ? text : subject.typed && queryText(subject.typed) };
}
