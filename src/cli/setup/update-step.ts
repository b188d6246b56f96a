import { describeError, messageOf } from '../../protocol/errors.ts';
import { normaliseSite } from '../../protocol/release.ts';
import { findOffer, installOffer } from '../../self/update.ts';
import { refreshBy } from '../program/refresh.ts';
import { messages, showProgress } from '../terminal.ts';
import { changelogText } from '../text/program.ts';
import type { Blocker } from './blocker.ts';

/** Short, since a machine with no route to the site waits this long at every setup. */
const MANIFEST_MS = 5000;

/** After an update, the rest of the setup is for the new version to do. */
export async function updateFirst(site: string): Promise<Blocker | undefined> {
  showProgress('Looking for an update…');
  const look = async (): ReturnType<typeof findOffer> => findOffer(normaliseSite(site), {}, MANIFEST_MS);
  const offer = await look().catch((error) => {
    showProgress();
    messages.warn(`Going on without a check for updates. ${messageOf(error)}`);
  });
  if (!offer?.isDue) return undefined;

  showProgress(`Installing memhub ${offer.version}…`);
  try {
    const changes = changelogText((await installOffer(offer)).changes);
    showProgress();
    if (changes) messages.log(changes);
  } catch (error) {
    const hint = `Try again, or add --no-update to go on with ${offer.current}.`;
    return { reason: 'cli_install_failed', message: describeError(error).message, hint };
  }
  // What fails here, the next setup does again and reports.
  await refreshBy(offer.version);
  return {
    reason: 'cli_updated_restart_required',
    message: `memhub was updated from ${offer.current} to ${offer.version}.`,
    hint: 'Run the same command again.',
  };
}
