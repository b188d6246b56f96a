// What Gemini's hook payloads leave out, and its transcript has.
import { BOOT_TAG } from '../../../protocol/injected.ts';
import { valueAt } from '../../../system/config-files/format.ts';
import { findInTail, readTail, textIn } from '../../hooks/transcript.ts';

/** Gemini puts this reply after its summary. Inside a message's own text, the quotes would be escaped. */
const COMPRESSED = '"text":"Got it. Thanks for the additional context!"';
/** The messages that a compression keeps are recorded again after it, and then one more turn. */
const TAIL_BYTES = 8 * 1024 * 1024;

export function wasBootCompressed(file: unknown): boolean {
  const tail = readTail(file, TAIL_BYTES);
  const compressedAt = tail.lastIndexOf(COMPRESSED);
  return compressedAt >= 0 && !tail.includes(`[${BOOT_TAG}]`, compressedAt);
}

export function readLastMessage(file: unknown): string | undefined {
  return findInTail(
    file,
    '"gemini"',
    (record) => valueAt(record, ['type']) === 'gemini' && textIn(valueAt(record, ['content'])),
  );
}
