// The console's words, in the first of the browser's languages that it has.
import { CHINESE } from './chinese/index.ts';

/** An English text that has a translation. One with a `|` has a singular and a plural, chosen by `count`. */
export type Phrase = keyof typeof CHINESE;

const preferred = navigator.languages.find((tag) => /^(en|zh)\b/i.test(tag)) ?? 'en';
const isChinese = /^zh/i.test(preferred);

/** For dates and numbers, and the page's `lang`. */
export const LOCALE = isChinese ? 'zh-CN' : preferred;

/** Fills each `{name}` in. A value stays as it is, whatever it holds. */
export function t(phrase: Phrase, values: Record<string, string | number> = {}): string {
  const forms = (isChinese ? (CHINESE[phrase] as string) : (phrase as string)).split('|');
  const form = values.count === 1 ? forms[0]! : forms.at(-1)!;
  return form.replace(/\{(\w+)\}/g, (blank, name: string) => values[name]?.toLocaleString(LOCALE) ?? blank);
}
