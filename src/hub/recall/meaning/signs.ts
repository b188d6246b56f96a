// A vector's signs, one bit for each dimension: 48 bytes that are enough to shortlist by.
import { WIDTH } from '../../models/local/layout.ts';
import { MEAN_VECTOR } from '../fitted/models.ts';

export const SIGN_BYTES = WIDTH / 8;

/** All of the model's vectors point much the same way, so the signs are those of a vector's offset from the mean. */
const MEAN = Float32Array.from(MEAN_VECTOR);

export function writeSigns(vector: Int8Array, target: Uint8Array, offset: number): void {
  let squares = 0;
  for (let index = 0; index < WIDTH; index++) squares += vector[index]! * vector[index]!;
  const length = Math.sqrt(squares);
  for (let byte = 0; byte < SIGN_BYTES; byte++) {
    let bits = 0;
    for (let bit = 0; bit < 8; bit++) bits |= Number(vector[8 * byte + bit]! > length * MEAN[8 * byte + bit]!) << bit;
    target[offset + byte] = bits;
  }
}

/** A unit vector's signs, and after them a mask of the `count` dimensions in which it is farthest from the mean. */
export function signsAndMask(vector: Float32Array, count: number): Uint8Array {
  const offsets = vector.map((value, index) => value - MEAN[index]!);
  const bits = new Uint8Array(2 * SIGN_BYTES);
  for (const index of [...offsets.keys()]
    .sort((a, b) => Math.abs(offsets[b]!) - Math.abs(offsets[a]!))
    .slice(0, count)) {
    if (offsets[index]! > 0) bits[index >> 3]! |= 1 << (index & 7);
    bits[SIGN_BYTES + (index >> 3)]! |= 1 << (index & 7);
  }
  return bits;
}

/** For each byte of the signs, and each of its 256 values, what that adds to the similarity with a unit vector. */
export function similarityTable(vector: Float32Array): Float32Array {
  const table = new Float32Array(SIGN_BYTES * 256);
  for (let byte = 0; byte < SIGN_BYTES; byte++) {
    for (let bit = 0; bit < 8; bit++) {
      const [value, from, count] = [vector[8 * byte + bit]! - MEAN[8 * byte + bit]!, 256 * byte, 1 << bit];
      for (let lower = 0; lower < count; lower++) table[from + count + lower] = table[from + lower]! + value;
    }
  }
  return table;
}

export function similarityAt(table: Float32Array, signs: Uint8Array, offset: number): number {
  let even = 0;
  let odd = 0;
  for (let byte = 0; byte < SIGN_BYTES; byte += 2) {
    even += table[(byte << 8) | signs[offset + byte]!]!;
    odd += table[((byte + 1) << 8) | signs[offset + byte + 1]!]!;
  }
  return even + odd;
}
