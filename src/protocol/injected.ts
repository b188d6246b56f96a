// The tags around text that memhub injects into an agent's context.
export const RECALL_TAG = 'recall';
export const BOOT_TAG = 'memhub-boot';
export const SAVE_TAG = 'memhub-save';

const TAGS = `${RECALL_TAG}|${BOOT_TAG}|${SAVE_TAG}`;
/** A tag in backticks is a mention of the tag, and does not count. */
const ANY_TAG = new RegExp(`(?<!\`)[<[](/?)(${TAGS})(?: [^<>[\\]\\n]{0,400})?[>\\]]`, 'g');
const TAG_START = new RegExp(`<(?=\\s{0,9}/?\\s{0,9}(?:${TAGS}|system[-_]reminder))`, 'gi');
const RECALL_ROW = /^[01]\.\d\d \| [a-z][\w+.-]*:\/\/\S+ \| .*$/gm;

/** Makes stored text unable to open or close the block that it is shown in. */
export function escapeTags(text: string): string {
  return text.replace(TAG_START, '&lt;');
}

/** For a host that escapes angle brackets: the tags get square ones, and any such in the stored text round ones. */
export function withSquareTags(text: string): string {
  return text.replace(ANY_TAG, (tag) => (tag.startsWith('<') ? `[${tag.slice(1, -1)}]` : `(${tag.slice(1, -1)})`));
}

/** Removes what memhub injected, so that it is neither saved nor searched for again. */
export function withoutInjectedText(text: string): string {
  let kept = '';
  let from = 0;
  let open: { name: string; index: number } | undefined;
  for (const { 0: tag, 1: closes, 2: name = '', index } of text.matchAll(ANY_TAG)) {
    if (!closes) open = { name, index };
    else if (open?.name === name) {
      kept += text.slice(from, open.index);
      from = index + tag.length;
      open = undefined;
    }
  }
  kept += text.slice(from);
  // Text that holds nothing but recall rows was injected too.
  return kept.replace(RECALL_ROW, '').trim() === '' ? '' : kept;
}
