// The encoder's arithmetic, in AssemblyScript. dist-scripts/local-model.mjs compiles it to WebAssembly.
// It allocates nothing: each `usize` is an address or a count that ../transformer.ts supplies.
export { attend } from './attention';
export { addAndNormalise, gelu } from './elementwise';
export { linear, quantise } from './linear';
export { countDifferences } from './signs';
