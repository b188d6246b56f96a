// The local hub and the Runtime are idle nearly all day, so they give up a little speed to use less memory.

/** A flag that a later V8 drops would keep Node from starting. */
const LAST_TESTED_NODE = 26;
const takesFlags = !process.versions.deno && Number.parseInt(process.versions.node) <= LAST_TESTED_NODE;

export const LOW_MEMORY_FLAGS = takesFlags ? ['--optimize-for-size'] : [];

/** Otherwise glibc never gives back the 60 MB in which SQLite's wasm was compiled. */
export const LOW_MEMORY_VARIABLES = { MALLOC_MMAP_THRESHOLD_: '32768' };

/** glibc has read them by now, and a task's compiler must not inherit them. */
export function dropLowMemoryVariables(): void {
  for (const name of Object.keys(LOW_MEMORY_VARIABLES)) delete process.env[name];
}
