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
