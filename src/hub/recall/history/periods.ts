// The day or the period that a search names, on the caller's clock.
import { MemhubError } from '../../../protocol/errors.ts';
import { DAY_MS } from '../../../system/time.ts';

export interface Period {
  since: string;
  until: string;
}

const COUNTS = 'a one two three four five six seven eight nine ten'.split(' ');
const CHINESE_COUNTS = '一二三四五六七八九十';
const COUNT = `\\d{1,3}|${COUNTS.join('|')}`;
const MONTH =
  'january|february|march|april|may|june|july|august|september|october|november|december|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec';
const WEEKDAY = '(?:mon|tues|wednes|thurs|fri|satur|sun)day';
const CHINESE_WEEK = '(?:周|週|星期|礼拜|禮拜)';

/** Only what can hardly mean anything else. chrono-node would also take "sat", "now" and "2s". */
const NAMED = new RegExp(
  [
    `\\b(?:(?:on|in|from|during|since|before|after|until) )?(?:yesterday|today|this morning|last night|(?:last|on|this|since) ${WEEKDAY}|(?:this|last) (?:week|month|year)`,
    `(?:the )?(?:last|past) (?:${COUNT}) (?:day|week|month)s?|(?:${COUNT}) (?:day|week|month)s? ago`,
    `\\d{4}-\\d\\d-\\d\\d(?![ T]\\d)|(?:${MONTH}) \\d\\d?(?:st|nd|rd|th)?(?:,? \\d{4})?|(?:in|since|before|after|until) (?:${MONTH})(?: \\d{4})?)(?![\\w(-])`,
    `[今昨前]天|昨晚|(?:上|这|這|本)(?:个|個)?(?:${CHINESE_WEEK}[一二三四五六日天]?|月)|${CHINESE_WEEK}[一二三四五六日]`,
    `最近[\\d${CHINESE_COUNTS}两兩]{1,3}(?:天|${CHINESE_WEEK}|[个個]月)|[\\d${CHINESE_COUNTS}两兩]{1,3}(?:天|${CHINESE_WEEK}|[个個]月)前|(?:\\d{4}年)?\\d\\d?月(?:\\d\\d?[日号號])?`,
  ].join('|'),
  'i',
);
const UNITS = { day: /day|天/i, week: /week|周|週|星期|[礼禮]拜/i, month: /month|月/i, year: /year/i };
type Unit = keyof typeof UNITS;
const RELATIVE = new RegExp(
  `^(?:(?<current>this |这|這|本)|(?<recent>(?:the )?(?:last|past) (?=\\w+ )|最近)|(?<last>last |上))?(?<count>${COUNT}|[${CHINESE_COUNTS}两兩])? ?[个個]?(?<unit>days?|weeks?|months?|year|天|月|${CHINESE_WEEK})(?<ago> ago|前)?$`,
  'i',
);

/** With the rest of the query. */
export async function periodIn(query: string, offset: number): Promise<{ period: Period; rest: string } | undefined> {
  const [named] = NAMED.exec(query) ?? [];
  const period = named && (await readPeriod(named, offset));
  return period ? { period, rest: query.replace(named, ' ') } : undefined;
}

export async function requirePeriod(written: string, offset: number): Promise<Period> {
  const period = await readPeriod(written, offset);
  if (period) return period;
  const hint = 'Write, for example, yesterday, "last Tuesday", "last week", "in March" or 2026-03-31.';
  throw new MemhubError('invalid_input', `"${written}" is not a day or a period.`, hint);
}

async function readPeriod(written: string, offset: number): Promise<Period | undefined> {
  const [, bound = '', text = ''] = /^(?:(?:on|in|from|during|(since|before|after|until)) )?(.*)/is.exec(
    written.normalize('NFKC').trim(),
  )!;
  // Times here are the caller's clock, as if that were UTC.
  const now = new Date(Date.now() + offset * 60_000);
  const [start, end] = relativeTo(now, text) ?? (await byChrono(now, text)) ?? [];
  if (start === undefined || end === undefined) return undefined;
  const tomorrow = startOf(now, 'day', 1);
  const open: Record<string, number[]> = {
    since: [start, tomorrow],
    after: [end, tomorrow],
    before: [0, start],
    until: [0, end],
  };
  const [since, until] = (open[bound.toLowerCase()] ?? [start, end]).map((time) =>
    new Date(time - offset * 60_000).toISOString(),
  );
  return { since: since!, until: until! };
}

function relativeTo(now: Date, text: string): [number, number] | undefined {
  const { current, recent, last, count, unit: named, ago } = RELATIVE.exec(text)?.groups ?? {};
  if (!named || !(current ?? recent ?? last ?? ago)) return undefined;
  const unit = (Object.keys(UNITS) as Unit[]).find((each) => UNITS[each].test(named))!;
  const back = current ? 0 : count ? countOf(count) : 1;
  if (recent)
    return [startOf(now, 'day', -back * { day: 1, week: 7, month: 31, year: 366 }[unit]), startOf(now, 'day', 1)];
  return [startOf(now, unit, -back), startOf(now, unit, 1 - back)];
}

function countOf(written: string): number {
  return (
    Number(written) ||
    CHINESE_COUNTS.indexOf(written.replace(/[两兩]/, '二')) + 1 ||
    Math.max(1, COUNTS.indexOf(written.toLowerCase()))
  );
}

/** A week starts on Monday. */
function startOf(time: Date, unit: Unit, shift: number): number {
  const [year, month, day] = [time.getUTCFullYear(), time.getUTCMonth(), time.getUTCDate()];
  if (unit === 'year') return Date.UTC(year + shift, 0);
  if (unit === 'month') return Date.UTC(year, month + shift);
  return Date.UTC(year, month, unit === 'day' ? day + shift : day - ((time.getUTCDay() + 6) % 7) + 7 * shift);
}

/** A day with no year, or no week, is the last such day. */
async function byChrono(now: Date, text: string): Promise<[number, number] | undefined> {
  const [, year = now.getUTCFullYear(), month] = /^(?:(\d{4})[-年])?(\d\d?)(?:月|(?<=-\d\d))$/.exec(text) ?? [];
  const { casual } = await (/\p{sc=Han}/u.test(text) ? import('chrono-node/zh') : import('chrono-node/en'));
  const [found] = casual.parse(month ? '' : text.replace(/^may$/i, 'in May'), { instant: now, timezone: 0 });
  if (month)
    return Number(month) > 12
      ? undefined
      : pastOf(now, new Date(Date.UTC(Number(year), Number(month) - 1)), 'month', !/\d{4}/.test(text));
  if (!found) return undefined;
  const [first, last] = [found.start, found.end ?? found.start].map((side) => {
    const day = new Date(Date.UTC(side.get('year')!, side.get('month')! - 1, side.get('day')!));
    if (side.isCertain('weekday') && !side.isCertain('day') && day > now) day.setTime(day.getTime() - 7 * DAY_MS);
    return pastOf(
      now,
      day,
      side.isCertain('day') || side.isCertain('weekday') ? 'day' : 'month',
      !side.isCertain('year'),
    );
  });
  return [first![0], last![1]];
}

function pastOf(now: Date, day: Date, unit: Unit, hasNoYear: boolean): [number, number] {
  if (hasNoYear && startOf(day, unit, 0) > now.getTime()) day.setUTCFullYear(day.getUTCFullYear() - 1);
  return [startOf(day, unit, 0), startOf(day, unit, 1)];
}
