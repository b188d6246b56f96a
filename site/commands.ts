// The install commands on the page. The build renders them for the configured site URL, and the browser renders them
// again for the URL that the page was loaded from.
import { quoteForPowerShell, quoteForSh } from '../src/system/shell-quote.ts';

export interface CommandInputs {
  site: string;
  /** The default site URL built into the installers; empty if there is none. */
  builtFor: string;
  version: string;
  tarball: string;
  npmPackage?: string;
}

export type CommandName = 'sh' | 'powershell' | 'npm' | 'pinnedSh' | 'pinnedPowershell';

type Variables = [name: string, value: string][];

export function installCommandsFor(site: string, variables: Variables = []): { sh: string; powershell: string } {
  const forSh = variables.map(([name, value]) => `${name}=${quoteForSh(value)} `).join('');
  const forPowerShell = variables.map(([name, value]) => `$env:${name} = ${quoteForPowerShell(value)}; `).join('');
  const url = `${site}/cli/install.ps1`;
  return {
    sh: `curl -fsSL ${quoteForSh(`${site}/cli/install.sh`)} | ${forSh}sh`,
    powershell: `${forPowerShell}irm ${quoteForSh(url) === url ? url : quoteForPowerShell(url)} | iex`,
  };
}

export function commandsFor({ site, builtFor, ...release }: CommandInputs): Record<CommandName, string> {
  const where: Variables = site === builtFor ? [] : [['MEMHUB_SITE_URL', site]];
  const pinned = installCommandsFor(site, [...where, ['MEMHUB_VERSION', release.version]]);
  return {
    ...installCommandsFor(site, where),
    npm: `npm install -g ${quoteForSh(release.npmPackage ?? `${site}/cli/${release.tarball}`)}`,
    pinnedSh: pinned.sh,
    pinnedPowershell: pinned.powershell,
  };
}
