// Finds the calendar dates in a query. Not by chrono-node, whose patterns take 200 ms to compile during the first hooks.
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const MONTH =
  'jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?';
const DAY = String.raw`(\d\d?)(?:st|nd|rd|th)?\b`;
const IN_WORDS = new RegExp(
  String.raw`\b(?:(in|during|of) |${DAY} (?:of )?)?(${MONTH})\b(?: ${DAY})?(?:,? ?(\d{4})\b)?`,
  'gi',
);
/** A date followed by a time is a log's timestamp, not a question about that day. */
const IN_DIGITS = /\b(\d{4})-(\d\d)-(\d\d)\b(?! \d\d:)|(?:(\d{4})年)?(\d\d?)月(?:(\d\d?)[日号])?/g;

const MAX_DATES = 4;
const DAY_MS = 86_400_000;
const FADE_DAYS_BEFORE = 2;
const FADE_DAYS_AFTER = 10;

export interface NamedDate {
  year: number | undefined;
  /** From 0. */
  month: number;
  day: number | undefined;
}

export function datesIn(text: string): NamedDate[] {
  const dates: NamedDate[] = [];
  for (const [, preposition, dayBefore, name = '', dayAfter, year] of text.matchAll(IN_WORDS)) {
    // Alone, "may" and "march" are more often verbs.
    if (!(preposition ?? dayBefore ?? dayAfter ?? year)) continue;
    dates.push(namedDate(year, MONTHS.indexOf(name.slice(0, 3).toLowerCase()), dayBefore ?? dayAfter));
  }
  for (const [, isoYear, isoMonth, isoDay, year, month, day] of text.matchAll(IN_DIGITS)) {
    dates.push(namedDate(isoYear ?? year, Number(isoMonth ?? month) - 1, isoDay ?? day));
  }
  return dates.slice(0, MAX_DATES);
}

/** 1 on a named day or in a named month. It fades more slowly afterwards, as notes are written after the event. */
export function dateCloseness(dates: NamedDate[], isoTime: string): number {
  if (dates.length === 0) return 0;
  const time = new Date(isoTime);
  if (Number.isNaN(time.getTime())) return 0;
  const closeness = dates.map(({ year = time.getUTCFullYear(), month, day }) => {
    const start = Date.UTC(year, month, day ?? 1);
    const end = day ? start + DAY_MS : Date.UTC(year, month + 1);
    const [daysBefore, daysAfter] = [(start - time.getTime()) / DAY_MS, (time.getTime() - end) / DAY_MS];
    return 1 - Math.max(0, daysBefore / FADE_DAYS_BEFORE, daysAfter / FADE_DAYS_AFTER);
  });
  return Math.max(0, ...closeness);
}

function namedDate(year: string | undefined, month: number, day: string | undefined): NamedDate {
  return { year: year ? Number(year) : undefined, month, day: day ? Number(day) : undefined };
}
