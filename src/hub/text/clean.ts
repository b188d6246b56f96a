// What happens to text on its way into the store.
import { MemhubError } from '../../protocol/errors.ts';
import { withoutInjectedText } from '../../protocol/injected.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { MemoryDraft, StoredFormat } from '../../protocol/memories.ts';
import { allPrivateError, withoutPrivateBlocks } from '../../protocol/private-text.ts';
import { maskInSteps, maskSecrets } from '../../protocol/secrets/mask.ts';
import { runToEnd, type Steps } from '../../protocol/steps.ts';
import { oneLine } from '../../protocol/text.ts';
import { sha256 } from '../../system/hash.ts';

/** Pasted from a terminal, one would join the word after it. */
// oxlint-disable-next-line no-control-regex
const COLOUR_CODE = /\u001B\[[\d;]{0,30}m/g;

export function cleanText(text: string, format?: StoredFormat | null): string {
  return runToEnd(cleanTextInSteps(text, format));
}

/** In source code and data files, `<private>` is an element like any other. */
export function* cleanTextInSteps(text: string, format?: StoredFormat | null): Steps<string> {
  const shareable = format === 'code' ? text : withoutPrivateBlocks(text);
  if (shareable !== text && shareable.trim() === '') throw allPrivateError();
  const own = withoutInjectedText(shareable);
  if (own.trim() === '') {
    throw new MemhubError(
      'invalid_input',
      'This text is what memhub itself recalled, so it is already stored.',
      'Save only what is new.',
    );
  }
  yield;
  return yield* maskInSteps(plain(own === text ? text : own.trim()));
}

/** Tells whoever saves a note why it is not stored as they wrote it. */
export function cleaningNotes({ text = '', title = '', tags = [], cues = [] }: Partial<MemoryDraft>): string[] {
  const typed = [text, title, ...tags, ...cues].filter(Boolean).join('\n');
  const shareable = withoutPrivateBlocks(typed);
  const own = withoutInjectedText(shareable);
  return [
    shareable !== typed && 'What was marked `<private>` was left out.',
    own !== shareable &&
      'A block such as `<recall>`, which memhub itself injects, was left out. Put the tag in backticks to keep it.',
    maskSecrets(own) !== own && 'What looked like a secret was masked.',
  ].filter((note) => typeof note === 'string');
}

export function withoutSecrets(text: string): string {
  return maskSecrets(plain(text));
}

function plain(text: string): string {
  return text.replace(COLOUR_CODE, '').toWellFormed();
}

export function cleanLabel(label: string): string {
  return maskSecrets(oneLine(withoutPrivateBlocks(label).replace(/\p{Cc}/gu, ' ')).toWellFormed());
}

/** As the JSON that the `tags` column holds. */
export function cleanTags(tags: string[]): string {
  return JSON.stringify([...new Set(tags.map(cleanLabel))]);
}

/** As the JSON that the `files` column holds. */
export function cleanFiles(files: string[]): string {
  const paths = files.map((path) =>
    path
      .trim()
      .replaceAll('\\', '/')
      .replace(/^(?:\.\/)+/, ''),
  );
  return JSON.stringify([...new Set(paths.map(cleanLabel).filter(Boolean))].slice(0, LIMITS.tiedFiles));
}

/** Equal for texts that differ only in line endings or in the space around them. */
export function hashText(text: string): string {
  return sha256(text.trim().replaceAll('\r\n', '\n')).slice(0, 32);
}
