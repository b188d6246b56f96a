/** The bytes of one vector's signs. */
const SIGNS: usize = 48;

/** For each of `count` vectors' signs, one byte: the bits under a mask that differ from the query's. The mask follows those. */
export function countDifferences(output: usize, signs: usize, count: usize, query: usize): void {
  for (const end = output + count; output < end; output++, signs += SIGNS) {
    const front = differing(signs, query, 0) + differing(signs, query, 8) + differing(signs, query, 16);
    store<u8>(
      output,
      <u8>(front + differing(signs, query, 24) + differing(signs, query, 32) + differing(signs, query, 40)),
    );
  }
}

function differing(signs: usize, query: usize, at: usize): u64 {
  return popcnt<u64>((load<u64>(signs + at) ^ load<u64>(query + at)) & load<u64>(query + at, SIGNS));
}
