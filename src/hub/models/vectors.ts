// An embedding is stored as one signed byte for each dimension: a quarter of the size, and close enough to rank by.

export function packVector(vector: number[]): string {
  const largest = Math.max(...vector.map(Math.abs)) || 1;
  return Buffer.from(Int8Array.from(vector, (value) => Math.round((127 * value) / largest)).buffer).toString('base64');
}

/** The cosine of the angle between the two; 0 if they come from different models. */
export function cosineWith(wanted: number[]): (packed: string) => number {
  const wantedLength = Math.hypot(...wanted);
  return (packed) => {
    const bytes = Buffer.from(packed, 'base64');
    if (bytes.length !== wanted.length) return 0;
    const vector = new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    let [product, squares] = [0, 0];
    for (let index = 0; index < vector.length; index++) {
      product += vector[index]! * wanted[index]!;
      squares += vector[index]! ** 2;
    }
    return product / (wantedLength * Math.sqrt(squares)) || 0;
  };
}
