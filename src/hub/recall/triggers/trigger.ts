import type { HookEvent } from '../../../protocol/recall.ts';
import type { Row } from '../../db/tables.ts';

/** Turns some hook events into a query to recall on. */
export interface Trigger {
  /** Named in the block and in the recall log. */
  phase: Exclude<Row<'recalls'>['phase'], 'search' | 'query'>;
  /** The text to search for; undefined if the event is not this trigger's. */
  textOf(event: HookEvent): string | undefined;
}
