import type { Host } from '../host.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { copilot } from './copilot/index.ts';
import { cursor } from './cursor/index.ts';
import { dsh } from './dsh/index.ts';
import { gemini } from './gemini/index.ts';
import { hermes } from './hermes/index.ts';
import { openclaw } from './openclaw/index.ts';
import { opencode } from './opencode/index.ts';
import { pi } from './pi/index.ts';
import { zcode } from './zcode/index.ts';

export const HOSTS: Host[] = [codex, claude, opencode, openclaw, cursor, pi, hermes, zcode, dsh, gemini, copilot];

export function findHost(name: string): Host | undefined {
  return HOSTS.find((host) => [host.id, ...host.aliases].includes(name.toLowerCase()));
}
