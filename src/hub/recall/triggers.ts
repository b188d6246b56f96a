import { HookEvent } from '../../protocol/recall.ts';
import type { Row } from '../db/tables.ts';
import { queryText } from './pipeline.ts';

/** Turns some hook events into a query to recall on. */
export interface Trigger {
  /** Named in the block and in the recall log. */
  phase: Exclude<Row<'recalls'>['phase'], 'search' | 'query'>;
  /** The text to search for; undefined if the event is not this trigger's. */
  textOf(event: HookEvent): string | undefined;
}

export interface Triggered extends Pick<Trigger, 'phase'> {
  /** From `queryText`. */
  text: string;
}

const prompt: Trigger = {
  phase: 'prompt',
  textOf: (event) => (event.type === 'prompt' ? (event.prompt ?? '') : undefined),
};

/** The first that applies to an event is used. */
const TRIGGERS: Trigger[] = [prompt];

export function triggeredBy(event: HookEvent): Triggered | undefined {
  for (const { phase, textOf } of TRIGGERS) {
    const text = textOf(event);
    if (text !== undefined) return { phase, text: queryText(text) };
  }
  return undefined;
}
