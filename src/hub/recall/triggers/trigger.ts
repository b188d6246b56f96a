import type { Phase } from '../../../protocol/recall.ts';
import type { HookEvent } from '../../../protocol/hook-events.ts';
import type { AnchorLookup } from '../retrievers/anchors.ts';

/** What to recall on: a text to search for, or the files or commands that notes may be tied to. */
export type Subject =
  | { text: string; /** The part of it that the user typed. */ typed?: string }
  | { anchors: AnchorLookup };

/** Turns some hook events into something to recall on. */
export interface Trigger {
  /** Named in the block and in the recall log. */
  phase: Phase;
  /** Undefined if the event is not this trigger's. */
  subjectOf(event: HookEvent): Subject | undefined;
}
