/** Hides a key in a reply that arrives in pieces. Each character becomes a star, so a Content-Length stays true. */
export class KeyMask {
  private readonly spellings: string[];
  private held = '';

  /** With no key, it changes nothing. */
  constructor(key: string | undefined) {
    const inJson = JSON.stringify(key ?? '').slice(1, -1);
    this.spellings = key ? [...new Set([encodeURIComponent(key), inJson.replaceAll('/', '\\/'), inJson, key])] : [];
  }

  inText(text: string): string {
    return this.spellings.reduce((masked, spelling) => masked.replaceAll(spelling, '*'.repeat(spelling.length)), text);
  }

  /** Holds back only an ending that may be the start of the key. A key has no line break, so no whole event waits. */
  push(chunk: Buffer): Buffer {
    // In latin1 each byte is one character, and comes back as it was.
    const text = this.inText(this.held + chunk.toString('latin1'));
    const safe = Math.min(text.length, ...this.spellings.map((spelling) => startOfUnfinished(spelling, text)));
    this.held = text.slice(safe);
    return Buffer.from(text.slice(0, safe), 'latin1');
  }

  /** What was held back when the reply ended. */
  rest(): Buffer {
    return Buffer.from(this.held, 'latin1');
  }
}

function startOfUnfinished(word: string, text: string): number {
  let start = Math.max(0, text.length - word.length + 1);
  while (!word.startsWith(text.slice(start))) start++;
  return start;
}
