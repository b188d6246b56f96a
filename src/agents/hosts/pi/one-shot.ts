import type { OneShot } from '../../host.ts';

/** Hooks and MCP are extensions in Pi. */
const WITHOUT = ['session', 'tools', 'extensions', 'skills', 'prompt-templates', 'context-files'];

export const oneShot: OneShot = {
  args: ({ role }) => ['--print', ...WITHOUT.map((part) => `--no-${part}`), '--system-prompt', role],
  read: (text) => ({ text }),
};
