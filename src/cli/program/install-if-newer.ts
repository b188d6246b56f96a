import { readInstallation } from '../../client/program.ts';
import { messageOf } from '../../protocol/errors.ts';
import { isNewer, VERSION } from '../../protocol/version.ts';
import { messages } from '../terminal.ts';

/** After `npm install -g`, the first command updates the launcher and the Runtime. The hub is replaced on next use. */
export async function installIfNewer(): Promise<void> {
  try {
    const installed = readInstallation();
    if (!installed || installed.pinned || !isNewer(VERSION, installed.version)) return;
    const [{ installSelf }, { replaceRuntime }, { takeModelOffer }, { takeHistoryOffer }] = await Promise.all([
      import('../../self/install.ts'),
      import('../../runtime/control.ts'),
      import('./model-offer.ts'),
      import('./history-offer.ts'),
    ]);
    await installSelf();
    await replaceRuntime(process.env);
    for (const offer of [await takeModelOffer(process.env), await takeHistoryOffer(process.env)])
      if (offer) messages.log(offer);
  } catch (error) {
    messages.warn(`Agents still use an older memhub. ${messageOf(error)}`);
  }
}
