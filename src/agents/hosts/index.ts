import type { Host } from '../host.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';

export const HOSTS: Host[] = [codex, claude];

export function findHost(name: string): Host | undefined {
  return HOSTS.find((host) => [host.id, ...host.aliases].includes(name.toLowerCase()));
}
