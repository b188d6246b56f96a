import { expect, test } from 'vitest';
import { hookCommand, isOurHandler } from '../../src/agents/commands.ts';

test.each([
  [
    'linux',
    "/home/Li's 李/.memhub/bin/memhub",
    String.raw`'/home/Li'\''s 李/.memhub/bin/memhub' hook handle codex || true`,
  ],
  ['win32', 'C:/Users/li/.memhub/bin/memhub.cmd', 'C:/Users/li/.memhub/bin/memhub.cmd hook handle codex'],
  [
    'win32',
    "C:/Users/Li's 李/.memhub/bin/memhub.cmd",
    "& 'C:/Users/Li''s 李/.memhub/bin/memhub.cmd' hook handle codex",
  ],
])('on %s, %s is quoted for the shell and known again', (platform, launcher, expected) => {
  const command = hookCommand({ platform, launcher }, 'codex');
  expect(command).toBe(expected);
  expect(isOurHandler({ command })).toBe(true);
});

test("a user's own hook that calls memhub is not taken for memhub's", () => {
  expect(isOurHandler({ command: '~/.memhub/bin/memhub handoff "stopped"' })).toBe(false);
});
