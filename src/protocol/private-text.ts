// Text between <private> and </private> is never stored or logged.
import { MemhubError } from './errors.ts';

/** A tag in backticks is a mention of the tag, and does not count. */
const TAG = /(?<!`)<(\/?)private\s{0,9}>/gi;

/** Takes out the closed blocks. `open` is the rest of the text from a tag that is never closed. */
export function splitPrivate(text: string): { kept: string; open: string } {
  const opened: number[] = [];
  const blocks: { start: number; end: number }[] = [];
  for (const { 0: tag, 1: closes, index } of text.matchAll(TAG)) {
    if (!closes) opened.push(index);
    else if (opened.length > 0) {
      const start = opened.pop()!;
      while (blocks.length > 0 && blocks.at(-1)!.start > start) blocks.pop();
      blocks.push({ start, end: index + tag.length });
    }
  }
  const outside = (from: number, to: number): string => {
    const within = blocks.filter(({ start }) => start >= from && start < to);
    const starts = [from, ...within.map(({ end }) => end)];
    return starts.map((start, index) => text.slice(start, within[index]?.start ?? to)).join('');
  };
  const [openAt = text.length] = opened;
  return { kept: outside(0, openAt), open: outside(openAt, text.length) };
}

/** For a prompt or an output, where dropping too much loses nothing: an unclosed tag hides the rest. */
export function withoutPrivateText(text: string): string {
  return splitPrivate(text).kept;
}

/** For text to be stored. An unclosed tag stays, since macOS logs print `<private>` for a hidden value. */
export function withoutPrivateBlocks(text: string): string {
  const { kept, open } = splitPrivate(text);
  return kept + open;
}

export function allPrivateError(): MemhubError {
  return new MemhubError(
    'invalid_input',
    'All of this text is marked <private>, so nothing was saved.',
    'Leave some outside the tags.',
  );
}
