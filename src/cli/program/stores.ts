import { join } from 'pathe';
import { displayPath, type Env } from '../../client/paths.ts';
import { localStore } from '../../client/target.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { isNewer, VERSION } from '../../protocol/version.ts';
import { localStores } from '../../self/remove.ts';

/** The stores under MEMHUB_HOME, and the one that MEMHUB_STORE names. */
export function knownStores(env: Env): string[] {
  return [...new Set([...localStores(), localStore({}, env)])];
}

export async function requireReadableStores(env: Env): Promise<void> {
  const { oldestReaderOf } = await import('../../hub/db/oldest-reader.ts');
  for (const store of knownStores(env)) {
    // A damaged store does not block a downgrade: the newer version cannot read it either, and may have caused it.
    const needed = await oldestReaderOf(store).catch((error) => {
      if (error instanceof MemhubError && error.code === 'store_in_use') throw error;
    });
    if (!needed || !isNewer(needed, VERSION)) continue;
    throw new MemhubError(
      'store_too_new',
      `memhub ${VERSION} could not read your memories: ${displayPath(store)} needs ${needed} or later. Nothing was changed.`,
      `To downgrade anyway: save the output of \`memhub export\`, run \`memhub runtime stop\` and \`memhub hub stop\`, move that folder out of ${displayPath(join(store, '..'))}, run this again, and \`memhub import\` what you saved.`,
    );
  }
}
