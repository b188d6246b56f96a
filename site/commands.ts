// The commands on the page. The build writes them for the address it was given; the browser, for the real one.
import { quoteForPowerShell, quoteForSh } from '../src/system/shell-quote.ts';

export interface CommandInputs {
  site: string;
  /** The address that the site's installers have as their default, or nothing. */
  builtFor: string;
  version: string;
  tarball: string;
  npmPackage?: string;
}

export type CommandName = 'sh' | 'powershell' | 'npm' | 'pinnedSh' | 'pinnedPowershell';

export function commandsFor({ site, builtFor, ...release }: CommandInputs): Record<CommandName, string> {
  const where: [string, string][] = site === builtFor ? [] : [['MEMHUB_SITE_URL', site]];
  const pinned: [string, string][] = [...where, ['MEMHUB_VERSION', release.version]];
  const sh = (variables: [string, string][]): string => {
    const settings = variables.map(([name, value]) => `${name}=${quoteForSh(value)} `).join('');
    return `curl -fsSL ${quoteForSh(`${site}/cli/install.sh`)} | ${settings}sh`;
  };
  const powershell = (variables: [string, string][]): string => {
    const settings = variables.map(([name, value]) => `$env:${name} = ${quoteForPowerShell(value)}; `).join('');
    const url = `${site}/cli/install.ps1`;
    return `${settings}irm ${quoteForSh(url) === url ? url : quoteForPowerShell(url)} | iex`;
  };
  return {
    sh: sh(where),
    powershell: powershell(where),
    npm: `npm install -g ${quoteForSh(release.npmPackage ?? `${site}/cli/${release.tarball}`)}`,
    pinnedSh: sh(pinned),
    pinnedPowershell: powershell(pinned),
  };
}
