import type { Host } from '../host.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import { cursor } from './cursor.ts';
import { dsh } from './dsh.ts';
import { gemini } from './gemini.ts';
import { hermes } from './hermes.ts';
import { openclaw } from './openclaw.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';
import { zcode } from './zcode.ts';

export const HOSTS: Host[] = [codex, claude, opencode, openclaw, cursor, pi, hermes, zcode, dsh, gemini, copilot];

export function findHost(name: string): Host | undefined {
  return HOSTS.find((host) => [host.id, ...host.aliases].includes(name.toLowerCase()));
}
