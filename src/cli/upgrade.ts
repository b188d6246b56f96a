import { messageOf } from '../protocol/errors.ts';
import { replaceRuntime } from '../runtime/control.ts';
import { installSelf, isLauncherOutdated } from '../self/install.ts';
import { messages } from './terminal.ts';

/** After `npm install -g`, the first command brings the launcher and the Runtime along. The hub follows when it is next used. */
export async function adoptThisVersion(): Promise<void> {
  try {
    if (!isLauncherOutdated()) return;
    installSelf();
    await replaceRuntime(process.env);
  } catch (error) {
    messages.warn(`Agents still use an older memhub. ${messageOf(error)}`);
  }
}
