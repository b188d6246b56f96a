import type { HookEvent } from '../../../protocol/recall.ts';
import { queryText } from '../pipeline.ts';
import { promptTrigger } from './prompt.ts';
import type { Trigger } from './trigger.ts';

export interface Triggered extends Pick<Trigger, 'phase'> {
  /** From `queryText`. */
  text: string;
}

/** The first that applies to an event is used. */
const TRIGGERS: Trigger[] = [promptTrigger];

export function triggeredBy(event: HookEvent): Triggered | undefined {
  for (const { phase, textOf } of TRIGGERS) {
    const text = textOf(event);
    if (text !== undefined) return { phase, text: queryText(text) };
  }
  return undefined;
}
