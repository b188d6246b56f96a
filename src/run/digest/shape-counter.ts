const SLOTS = 2 ** 24;
const FNV_PRIME = 0x01000193;

/** Counts lines that differ only in their words with digits. It sees gigabytes, so it hashes in place and keeps no text. */
export class ShapeCounter {
  private counts?: Uint8ClampedArray;

  /** `text[end]` is the line feed. Returns how many such lines there have been, up to 255. */
  add(text: string, start: number, end: number): number {
    let hash = 0;
    let word = 0;
    let wordStart = start;
    let hasDigit = false;
    for (let index = start; index <= end; index++) {
      const code = text.charCodeAt(index);
      const letter = code | 0x20;
      if (code >= 48 && code <= 57) hasDigit = true;
      else if (letter >= 97 && letter <= 122) word = Math.imul(word ^ code, FNV_PRIME);
      else {
        // The first of three digits tells a status 500 from a 200.
        if (hasDigit) word = index - wordStart === 3 ? text.charCodeAt(wordStart) : 0;
        hash = Math.imul(hash ^ word ^ code, FNV_PRIME);
        word = 0;
        wordStart = index + 1;
        hasDigit = false;
      }
    }
    const counts = (this.counts ??= new Uint8ClampedArray(SLOTS));
    const slot = (hash ^ (hash >>> 24)) & (SLOTS - 1);
    return ++counts[slot]!;
  }
}
