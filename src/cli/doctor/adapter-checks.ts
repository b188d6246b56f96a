import { probeAdapter } from '../../runtime/adapters/load.ts';
import { adapterEntryFile, type InstalledAdapter, installedAdapters } from '../../runtime/adapters/registry.ts';
import { quoteForSh } from '../../system/shell-quote.ts';
import type { Check } from './check.ts';

export async function adapterChecks(): Promise<Check[]> {
  return Promise.all(installedAdapters().map(checkAdapter));
}

async function checkAdapter(adapter: InstalledAdapter): Promise<Check> {
  const { name, source } = adapter;
  const check = { name: `adapter ${name}`, detail: adapterEntryFile(adapter) };
  const { problem } = await probeAdapter(check.detail);
  if (!problem) return { ...check, status: 'ok', message: 'loads' };
  const fix = `Run \`memhub adapter install ${quoteForSh(source)} --name ${name}\`, or \`memhub adapter uninstall ${name}\`.`;
  return { ...check, status: 'fail', message: `does not load: ${problem}`, fix };
}
