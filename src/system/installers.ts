import POWERSHELL from '../../installer/install.ps1?raw';
import SH from '../../installer/install.sh?raw';
import { quoteForPowerShell, quoteForSh } from './shell-quote.ts';

/** The install scripts by name, each with `site` as its default. */
export function installersFor(site: string): Record<string, string> {
  return {
    'install.sh': SH.replace("DEFAULT_SITE=''", () => `DEFAULT_SITE=${quoteForSh(site)}`),
    'install.ps1': POWERSHELL.replace("$DefaultSite = ''", () => `$DefaultSite = ${quoteForPowerShell(site)}`),
  };
}
