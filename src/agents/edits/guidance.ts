// The skill and the memory policy, and the places that several hosts read them from.
import { join } from 'pathe';
import type { Edits, Machine } from '../host.ts';
import { type Edit, markedBlock, ownFile, SIGNATURE } from './edit.ts';
import POLICY from './templates/policy.md';
import SKILL from './templates/skill.md';

const FOOTER = `\n<!-- ${SIGNATURE}; \`memhub install\` replaces this file. -->\n`;

export { POLICY };
export const POLICY_FILE = POLICY + FOOTER;

/** The MCP tools that destroy nothing, so that a host need not ask before each call. */
export const HARMLESS_TOOLS = (
  'memorize search get history handoff status ' +
  'ingest query entity relations stats review review_mark synthesize topics daily gaps feedback skill'
).split(' ');

/** `folder` holds the host's `skills` folder. */
export function skillIn(folder: string): Edit[] {
  return [ownFile(join(folder, 'skills/memhub/SKILL.md'), SKILL + FOOTER)];
}

export function sharedSkill(home: string): Edit[] {
  return skillIn(join(home, '.agents'));
}

export function policyBlock(file: string): Edit {
  return markedBlock(file, POLICY);
}

export function projectAgentsFile(root: string, machine: Machine): Edits {
  const note = (text: string): string | false =>
    text === '' &&
    machine.exists(join(root, 'CLAUDE.md')) &&
    'OpenCode, Pi and Hermes read AGENTS.md in place of CLAUDE.md: have it point to CLAUDE.md if they need that.';
  return { policy: [{ ...policyBlock(join(root, 'AGENTS.md')), note }] };
}
