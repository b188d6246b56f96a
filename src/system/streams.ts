import type { Readable } from 'node:stream';
import { MemhubError } from '../protocol/errors.ts';

/** Reads a stream to its end, or stops as soon as it passes the limit. */
export async function readAll(stream: AsyncIterable<Buffer>, maxBytes: number, name: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes)
      throw new MemhubError('too_large', `${name} is over the limit of ${maxBytes / 2 ** 20} MB.`, 'Split it.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Splits at line feeds alone: readline also splits at U+2028, which JSON may hold. A longer line comes in parts. */
export async function* linesOf(stream: Readable, maxChars = Infinity): AsyncGenerator<string, undefined> {
  let open = '';
  for await (const chunk of stream.setEncoding('utf8') as AsyncIterable<string>) {
    const [first = '', ...rest] = chunk.split('\n');
    const lines = [open + first, ...rest];
    open = lines.at(-1)!.length < maxChars ? lines.pop()! : '';
    for (const line of lines) yield line.endsWith('\r') ? line.slice(0, -1) : line;
  }
  if (open) yield open;
}

/** For work that must finish, with its own exit code, even if its output pipe is closed. */
export function ignoreOutputErrors(): void {
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners('error').on('error', () => {});
}
