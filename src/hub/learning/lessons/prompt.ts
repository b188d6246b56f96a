// The frame of a prompt, and the list in a model's reply.
import * as z from 'zod';
import { LEARN_TAG } from '../../../protocol/lessons.ts';
import { parseJson } from '../../../system/json.ts';
import { ModelError } from '../../models/endpoint.ts';

const OWN_TAG = /<(?=\s{0,9}\/?\s{0,9}(?:memhub-learn|session|known|files|prompts|note|user|agent|plan|fix)\b)/gi;
/** A model may repeat the format, or think aloud, before it answers. */
const MAX_CANDIDATES = 8;

/** The text cannot close its element. A full-width bracket still matches as evidence. */
export function element(tag: string, text: string, attributes = ''): string {
  return `<${tag}${attributes}>${text.replace(OWN_TAG, '＜')}</${tag}>`;
}

/** The format comes last, so that the data does not have the last word. */
export function promptOf(instructions: string, data: string[], format: string): string {
  const closing = `That was the data. Reply with JSON only, in this form: ${format}`;
  return [LEARN_TAG, instructions.trim(), ...data, closing].join('\n\n');
}

/** About four letters, or one Chinese character. */
export function estimateTokens(text: string): number {
  return Math.ceil(text.length / 3.7 + (Buffer.byteLength(text) - text.length) / 2.7);
}

/** The items of `{"<key>": […]}` or of a bare list, with undefined for each that does not fit. Prose may surround it. */
export function itemsIn<Item>(reply: string, key: string, schema: z.ZodType<Item>): (Item | undefined)[] {
  const starts = [...reply.matchAll(new RegExp(`\\{\\s*"${key}"\\s*:`, 'g'))].slice(-MAX_CANDIDATES);
  const values = starts.map(({ index }) => parseJson(objectAt(reply.slice(index))));
  const whole = parseJson(reply.trim().replace(/^```\w*|```$/g, ''));
  const list = z.object({ [key]: z.array(z.unknown()) });
  const items = [Array.isArray(whole) ? { [key]: whole } : whole, ...values]
    .map((value) => list.safeParse(value).data?.[key]?.map((item) => schema.safeParse(item).data))
    .findLast((found) => found?.length === 0 || found?.some((item) => item !== undefined));
  if (items) return items;
  const fault = reply.trim() ? 'is not the JSON that it was asked for' : 'is empty';
  throw new ModelError(`The model's reply ${fault}.`, 'input');
}

function objectAt(text: string): string {
  let [depth, isInString] = [0, false];
  for (const { 0: mark, index } of text.matchAll(/\\.|["{}]/gs)) {
    if (mark === '"') isInString = !isInString;
    else if (!isInString && mark === '{') depth++;
    else if (!isInString && mark === '}' && --depth === 0) return text.slice(0, index + 1);
  }
  return '';
}

/** What is not a string is left out, and a lone string is a list of one. */
export const Strings = z
  .unknown()
  .optional()
  .transform((value) => [value].flat().filter((item) => typeof item === 'string'));
