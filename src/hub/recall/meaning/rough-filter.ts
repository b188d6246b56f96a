// In a very large store, even comparing signs by table is too slow. Counting the bits that differ is six times faster,
// and rules out all but a few thousand vectors.
import { type Kernel, startKernel } from '../../models/local/start-kernel.ts';
import { SIGN_BYTES, signsAndMask } from './signs.ts';

/** The sign of a dimension in which the query is near the mean says little. */
const DIMENSIONS = 208;
/** The vectors that are copied into the kernel's memory at a time. They stay in the processor's cache. */
const BLOCK = 2048;
const AT = { signs: 0, query: BLOCK * SIGN_BYTES, output: (BLOCK + 2) * SIGN_BYTES };

let started: [Kernel, ArrayBuffer] | undefined;

/** For each list of signs, the places of those that are among the `wanted` nearest of all, or tie with them. */
export function roughlyNearest(vector: Float32Array, lists: Uint8Array[], wanted: number): number[][] {
  const query = signsAndMask(vector, DIMENSIONS);
  const distances = lists.map((signs) => distancesOf(signs, query));
  const counts = new Uint32Array(DIMENSIONS + 1);
  for (const each of distances) tally(each, counts);
  let sum = 0;
  const limit = counts.findIndex((count, distance) => (sum += count) >= wanted || distance === DIMENSIONS);
  return distances.map((each) => placesWithin(each, limit));
}

function distancesOf(signs: Uint8Array, query: Uint8Array): Uint8Array {
  const [kernel, buffer] = (started ??= startKernel(AT.output + BLOCK));
  const [memory, distances] = [new Uint8Array(buffer), new Uint8Array(signs.length / SIGN_BYTES)];
  memory.set(query, AT.query);
  for (let first = 0; first < distances.length; first += BLOCK) {
    const count = Math.min(BLOCK, distances.length - first);
    memory.set(signs.subarray(first * SIGN_BYTES, (first + count) * SIGN_BYTES), AT.signs);
    kernel.countDifferences(AT.output, AT.signs, count, AT.query);
    distances.set(memory.subarray(AT.output, AT.output + count), first);
  }
  return distances;
}

function tally(distances: Uint8Array, counts: Uint32Array): void {
  for (let place = 0; place < distances.length; place++) counts[distances[place]!]!++;
}

function placesWithin(distances: Uint8Array, limit: number): number[] {
  const places: number[] = [];
  for (let place = 0; place < distances.length; place++) if (distances[place]! <= limit) places.push(place);
  return places;
}
