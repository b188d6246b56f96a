import { join } from 'node:path';
import { expect, test } from 'vitest';
import { timesIn } from '../support/at-work.ts';
import { describeWith } from '../support/programs.ts';
import { userWithAgents } from '../support/real-agents.ts';
import { write } from '../support/user.ts';

describeWith(['codex', 'claude', 'unshare', 'ip'], 'the real Codex and Claude Code', () => {
  test('both are asked to save a rule and a hard-won fix, with no extra turn', async () => {
    const { user, codex, claude, trustCodexHooks } = await userWithAgents();
    // Or the second agent might get the first one's fix from history, and then has nothing to save.
    await user.json(['setup', '--yes', '--skip-connectors']);
    await trustCodexHooks();
    write(join(user.cwd, 'seed.sh'), '[ "$DB" ] || { echo "Error: no database is set"; exit 1; }\n');
    const [fails, passes] = [{ shell: 'sh seed.sh' }, { shell: 'DB=dev sh seed.sh' }];

    for (const agent of [claude, codex]) {
      const { requests } = await agent('Always use pnpm, never npm', fails, fails, passes);
      expect(timesIn(requests, 'This prompt may state a rule')).toEqual([1, 1, 1, 1]);
      expect(timesIn(requests, 'This command passed after failing')).toEqual([0, 0, 0, 1]);
    }
  });
});
