/** What kernel/index.ts exports. */
export interface Kernel {
  quantise(output: number, input: number, rows: number, width: number): void;
  linear(output: number, input: number, rows: number, weights: number, inputs: number, outputs: number): void;
  attend(queries: number, rows: number, keys: number, values: number, tokens: number, scores: number): void;
  gelu(values: number, count: number): void;
  addAndNormalise(states: number, change: number, rows: number, norm: number): void;
  countDifferences(output: number, signs: number, count: number, query: number): void;
}

/** Node's types leave it out. */
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Kernel };
};

const PAGE_BYTES = 65_536;

export function startKernel(memoryBytes: number): [Kernel, ArrayBuffer] {
  const pages = Math.ceil(memoryBytes / PAGE_BYTES);
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  const module = new WebAssembly.Module(Buffer.from(BUILD_MODEL_KERNEL, 'base64'));
  return [new WebAssembly.Instance(module, { env: { memory } }).exports, memory.buffer];
}
