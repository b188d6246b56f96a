import { createReadStream } from 'node:fs';
import { Decompress } from 'fzstd';

/** Small, since all that a piece expands to is held at once. */
const PIECE_BYTES = 16 * 1024;
/** Not JSON, so that whoever reads lines counts the damage. */
const DAMAGE = Buffer.from('\0\n');

/** The bytes of a Zstandard file, as far as it is whole. Node 20 has no decoder of its own. */
export async function* decompressed(file: string): AsyncGenerator<Buffer> {
  const blocks: Buffer[] = [];
  const decoder = new Decompress((block) => blocks.push(Buffer.from(block.buffer, block.byteOffset, block.length)));
  function push(piece: Uint8Array, isLast: boolean): boolean {
    try {
      decoder.push(piece, isLast);
      return true;
    } catch {
      blocks.push(DAMAGE);
      return false;
    }
  }
  for await (const piece of createReadStream(file, { highWaterMark: PIECE_BYTES })) {
    const isWhole = push(piece, false);
    yield* blocks.splice(0);
    if (!isWhole) return;
  }
  push(new Uint8Array(), true);
  yield* blocks;
}
