// A command that names several memories. One that fails hides nothing of the others.
import { describeError } from '../protocol/errors.ts';
import type { RefFailure } from '../protocol/memories.ts';
import { counted } from '../protocol/text.ts';
import { indented, lines, MARKS } from './style.ts';

export interface Several<Item> {
  ok: boolean;
  items: Item[];
  failures: RefFailure[];
  error?: Omit<RefFailure, 'ref'>;
}

/** No URI or id has a space in it. */
export function refsIn(words: string): [string, ...string[]] {
  return words.trim().split(/\s+/) as [string, ...string[]];
}

/** `rest` are those that name no file of the repository. The failure of a single one is thrown. */
export async function filesFirst<Item>(
  refs: string[],
  change: (ref: string) => Promise<Item | undefined>,
): Promise<{ items: Item[]; failures: RefFailure[]; rest: string[] }> {
  const [items, failures, rest]: [Item[], RefFailure[], string[]] = [[], [], []];
  for (const ref of new Set(refs))
    await change(ref).then(
      (item) => (item ? items.push(item) : rest.push(ref)),
      (error) => {
        if (refs.length === 1) throw error;
        failures.push({ ref, ...describeError(error) });
      },
    );
  return { items, failures, rest };
}

export function several<Item>(
  items: Item[],
  failures: RefFailure[],
  noun: [one: string, many?: string] = ['memory', 'memories'],
): Several<Item> {
  const [first] = failures;
  const total = counted(items.length + failures.length, ...noun);
  const error = first && {
    code: first.code,
    message: `${failures.length} of ${total} failed. ${first.message}`,
    hint: first.hint,
  };
  return { ok: !error, items, failures, ...(error && { error }) };
}

export function severalText<Item>({ items, failures }: Several<Item>, textOf: (item: Item) => string): string {
  return lines(
    ...items.map(textOf),
    ...failures.map(({ ref, message, hint }) =>
      lines(`${MARKS.fail} ${message.includes(ref) ? '' : `${ref}: `}${message}`, hint && indented(hint)),
    ),
  );
}
