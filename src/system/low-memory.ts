// The local hub and the Runtime are idle nearly all day, so they give up a little speed to use less memory.

/** Node refuses to start with a V8 flag that it no longer knows, so later versions get none. */
const LAST_TESTED_NODE = 26;
const takesFlags = !process.versions.deno && Number.parseInt(process.versions.node) <= LAST_TESTED_NODE;

export const LOW_MEMORY_FLAGS = takesFlags ? ['--optimize-for-size'] : [];

/** Without this, glibc never frees the 60 MB that compiling SQLite's wasm takes. */
export const LOW_MEMORY_VARIABLES = { MALLOC_MMAP_THRESHOLD_: '32768' };

/** glibc has read them by now, and a task's compiler must not inherit them. */
export function dropLowMemoryVariables(): void {
  for (const name of Object.keys(LOW_MEMORY_VARIABLES)) delete process.env[name];
}

/** For a command that turns out to have gigabytes to read. V8 then collects its garbage sooner. */
export async function switchToLowMemory(): Promise<void> {
  if (!takesFlags) return;
  const { setFlagsFromString } = await import('node:v8');
  for (const flag of LOW_MEMORY_FLAGS) setFlagsFromString(flag);
  // The heap's limits follow the flags only after a full collection.
  await collectGarbage();
}

export async function collectGarbage(): Promise<void> {
  if (!takesFlags) return;
  const [{ setFlagsFromString }, { runInNewContext }] = await Promise.all([import('node:v8'), import('node:vm')]);
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
}
