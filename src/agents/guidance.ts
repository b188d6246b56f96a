import { SIGNATURE } from './edits.ts';
import POLICY from './templates/policy.md';
import SKILL from './templates/skill.md';

const FOOTER = `\n<!-- ${SIGNATURE}; \`memhub install\` replaces this file. -->\n`;

export { POLICY };
export const POLICY_FILE = POLICY + FOOTER;
export const SKILL_FILE = SKILL + FOOTER;

/** The MCP tools that destroy nothing, so that a host need not ask before each call. */
export const HARMLESS_TOOLS = ['memorize', 'search', 'get', 'handoff', 'status'];
