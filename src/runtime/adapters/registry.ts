// adapters.json: which adapters the user has installed, and where each one's code is.
import { join } from 'pathe';
import * as z from 'zod';
import type { Adapter } from '../../agents/headless/adapter.ts';
import { findHost, HOSTS } from '../../agents/hosts/index.ts';
import { readJsonFile, updateJsonFile } from '../../client/json-file.ts';
import { homePath } from '../../client/paths.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { describeIssues } from '../../protocol/validate.ts';

/** One for each host that can run headless. */
export const BUILT_IN_ADAPTERS: Adapter[] = HOSTS.flatMap(({ id, headless }) =>
  headless ? { name: id, run: headless.run } : [],
);

export const ADAPTER_NAME = /^[a-z\d][a-z\d-]{0,39}$/;

const InstalledAdapter = z.object({
  // Validated strictly, because it names a folder that `adapter uninstall` deletes.
  name: z.string().toLowerCase().regex(ADAPTER_NAME),
  source: z.string(),
  package: z.string().optional(),
  version: z.string().optional(),
  entry: z.string(),
});
export type InstalledAdapter = z.infer<typeof InstalledAdapter>;

const Registry = z.object({ adapters: z.array(InstalledAdapter).default([]) });

export function installedAdapters(): InstalledAdapter[] {
  const { data, error } = Registry.safeParse(readJsonFile(homePath('adapterRegistry')));
  if (data) return data.adapters;
  const hint = 'Correct it, or delete it and install the adapters again.';
  throw new MemhubError('invalid_file', `${homePath('adapterRegistry')}: ${describeIssues(error)}`, hint);
}

/** Adds or replaces the entry for `name`. Without `adapter`, removes it. */
export function updateRegistry(name: string, adapter?: InstalledAdapter): void {
  const others = installedAdapters().filter((other) => other.name !== name);
  updateJsonFile(homePath('adapterRegistry'), { adapters: adapter ? [...others, adapter] : others });
}

export function adapterFolder(name: string): string {
  return join(homePath('adapters'), name);
}

export function adapterEntryFile({ name, entry }: InstalledAdapter): string {
  return join(adapterFolder(name), entry);
}

/** `agent` may be a host's id or one of its aliases. */
export function findBuiltInAdapter(agent: string): Adapter | undefined {
  return BUILT_IN_ADAPTERS.find(({ name }) => name === findHost(agent)?.id);
}

/** Names a built-in adapter, or the file of an installed one. */
export type AdapterRef = { builtIn: string } | { file: string };

export function findAdapter(agent: string): AdapterRef {
  const own = findBuiltInAdapter(agent);
  if (own) return { builtIn: own.name };
  const installed = installedAdapters();
  const found = installed.find(({ name }) => name === agent);
  if (found) return { file: adapterEntryFile(found) };
  const names = [...BUILT_IN_ADAPTERS, ...installed].map(({ name }) => name).join(', ');
  const hint = `It has ${names}; \`memhub adapter install\` adds others.`;
  throw new MemhubError('not_found', `The node has no adapter for "${agent}".`, hint);
}
