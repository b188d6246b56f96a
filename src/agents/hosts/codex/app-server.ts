// Asks `codex app-server` whether it trusts memhub's hooks, since only Codex can compute the hash that it compares.
// memhub never grants that trust itself.
import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { createInterface } from 'node:readline';
import { partition } from 'es-toolkit';
import { VERSION } from '../../../protocol/version.ts';
import { within } from '../../../system/time.ts';
import { isOurHandler } from '../../commands.ts';
import type { HostReport } from '../../host.ts';
import { isAddition, type KeyedHook } from './trust.ts';

const TIMEOUT_MS = 5000;

interface ListedHook extends KeyedHook {
  command?: string;
  enabled?: boolean;
  trustStatus?: string;
}

/** Undefined if this Codex cannot say: `app-server` is experimental. */
export async function askCodexAboutHooks(program: string): Promise<HostReport | undefined> {
  // npm installs Codex on Windows as a .cmd file, which needs a shell.
  const shell = /\.cmd$/i.test(program);
  const child = spawn(shell ? `"${program}"` : program, ['app-server'], {
    shell,
    stdio: ['pipe', 'pipe', 'ignore'],
    windowsHide: true,
  });
  child.on('error', () => child.stdout.destroy());
  child.stdin.on('error', () => {});
  const send = (message: object): void => void child.stdin.write(`${JSON.stringify(message)}\n`);

  async function listHooks(): Promise<ListedHook[] | undefined> {
    send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'memhub', version: VERSION } } });
    for await (const line of createInterface({ input: child.stdout })) {
      const { id, method, result } = JSON.parse(line);
      if (id === 2 && !method) return result.data[0].hooks;
      if (id !== 1 || method) continue;
      send({ method: 'initialized' });
      send({ id: 2, method: 'hooks/list', params: { cwds: [homedir()] } });
    }
    return undefined;
  }

  const ours = (await within(TIMEOUT_MS, listHooks()).catch(() => undefined))?.filter(isOurHandler);
  child.stdin.end();
  child.kill();
  if (!ours?.length) return undefined;
  const isUntrusted = ({ trustStatus }: ListedHook): boolean =>
    trustStatus === 'untrusted' || trustStatus === 'modified';
  const isOn = ({ enabled }: ListedHook): boolean => enabled !== false;
  const [additions, first] = partition(ours, isAddition);
  const trust = { untrusted: first.some(isUntrusted), additionsUntrusted: additions.filter(isOn).some(isUntrusted) };
  if (first.every(isOn)) return trust;
  return {
    ...trust,
    obstacle: {
      reason: 'hook_inactive',
      message: "memhub's hooks are switched off in Codex.",
      fix: 'Switch them on with /hooks.',
    },
  };
}
