import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { userWithAgents } from '../support/real-agents.ts';
import { describeRealHost, userWithHost } from '../support/real-hosts.ts';

for (const id of ['opencode', 'pi', 'gemini', 'copilot']) describeRealHost(id);

describeWith(['codex', 'claude', 'copilot', 'unshare', 'ip'], "a repository's own files", () => {
  async function installInProject(user) {
    await user.json(['install', '--agent', 'none']);
    symlinkSync(user.launcher, join(user.bin, 'memhub'));
    await user.json(['install', '--project']);
  }

  test('give Claude Code the tools and the policy, and Codex the policy', async () => {
    const { user, claude, codex } = await userWithAgents();
    await installInProject(user);
    const { first } = await claude('hello');
    expect(first).toContain('mcp__memhub__memorize');
    for (const request of [first, (await codex('hello')).first])
      expect(request).toContain('## Long-term memory (memhub)');
  });

  test('let Copilot CLI save', async () => {
    const { user, ask } = await userWithHost('copilot');
    await installInProject(user);
    user.env.GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP = 'true';
    await ask('note that down', { tool: 'memorize', input: { text: 'Staging is on port 6543.' } });
    expect(await user.uris('staging')).toHaveLength(1);
  });
});
