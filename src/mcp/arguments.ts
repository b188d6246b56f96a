// Tool arguments as clients and models really send them.
import * as z from 'zod';
import { MemhubError } from '../protocol/errors.ts';
import { splitList } from '../protocol/text.ts';
import { isTable } from '../system/config-files/format.ts';
import { parseJson } from '../system/json.ts';

/** The same schema to a client, but it also reads `null` or `""` as absent, and `"5"` or `"[\"a\"]"` as values. */
export function lenient(schema: z.ZodObject): z.ZodType<Record<string, unknown>> {
  return z.preprocess((input) => {
    if (!isTable(input)) return input;
    const fields = Object.entries(input).map(([name, value]) => [name, coerce(value, schema.shape[name])]);
    return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
  }, schema);
}

function coerce(value: unknown, field: z.ZodType | undefined): unknown {
  if (!field) return value;
  const fits = (candidate: unknown): boolean => field.safeParse(candidate).success;
  const isBlank = value === null || (typeof value === 'string' && value.trim() === '');
  if (isBlank && fits(undefined)) return undefined;
  if (fits(value)) return value;
  if (typeof value === 'number') return fits(String(value)) ? String(value) : value;
  if (typeof value !== 'string') return value;

  const parsed = parseJson(value) ?? parseJson(value.toLowerCase());
  if (parsed === null && fits(undefined)) return undefined;
  const asList = value.trimStart().startsWith('[') ? [] : [splitList(value)];
  return (
    [parsed, value.trim().toLowerCase(), ...asList].find((reading) => reading !== undefined && fits(reading)) ?? value
  );
}

/** A model sometimes fails to close an argument, and the rest of its tool call arrives as part of that text. */
export function refuseSwallowedMarkup(input: Record<string, unknown>, schema: z.ZodObject): void {
  const otherArgument = new RegExp(`<(?:\\w+:)?parameter name=["']?(?:${Object.keys(schema.shape).join('|')})["']?>`);
  for (const [name, value] of Object.entries(input)) {
    if (typeof value !== 'string') continue;
    const prose = value.replace(/```.*?```|`[^`\n]*`/gs, '');
    const closing = /<\/((?:\w{1,20}:)?(?:parameter|invoke))>$/.exec(prose.trimEnd().slice(-50))?.[1];
    if (!otherArgument.test(prose) && !(closing && !prose.includes(`<${closing}`))) continue;
    throw new MemhubError(
      'invalid_input',
      `${name}: holds tool-call markup, so other arguments may have been lost in it. Nothing was done.`,
      'Call the tool again, with each argument on its own. To store such markup, put it in backticks.',
    );
  }
}
