import type { Host } from '../agents/host.ts';
import { findHost, HOSTS } from '../agents/hosts/index.ts';
import { suggest, usageError } from './parse.ts';

/** The hosts that --agent names, or undefined if it was not given. */
export function namedHosts(names: string[]): Host[] | undefined {
  if (names.length === 0) return undefined;
  const known = HOSTS.map((host) => host.id);
  const hosts = names.flatMap((name) => {
    const host = findHost(name);
    if (host) return [host];
    if (name === 'all' || name === 'none') return name === 'all' ? HOSTS : [];
    const guess = suggest(name, known);
    throw usageError(
      `Unknown agent "${name}".${guess ? ` Did you mean ${guess}?` : ''}`,
      `Choose from: ${known.join(', ')}, all, none.`,
    );
  });
  return [...new Set(hosts)];
}

export function nameOfAgent(id: string): string {
  return findHost(id)?.name ?? id;
}
