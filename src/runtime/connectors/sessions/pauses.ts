import { type PausePeriod, pausesOf } from '../../../client/pause.ts';
import type { Place } from '../../../protocol/fields.ts';

/** Answers for each event of a transcript, and reads the record of pauses only when it may be out of date. */
export class Pauses {
  private readonly known = new Map<Place, { readAt: number; periods: PausePeriod[] }>();

  overlap(place: Place, from: number, to: number): boolean {
    let known = this.known.get(place);
    if (!known || known.readAt < to) this.known.set(place, (known = { readAt: Date.now(), periods: pausesOf(place) }));
    return known.periods.some(({ since, until }) => since <= to && from <= until);
  }
}
