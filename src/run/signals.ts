// Gets each signal to the command once. Many programs take a second Ctrl-C as "do not clean up".
import { type ChildProcess, spawn } from 'node:child_process';
import { within } from '../system/time.ts';

const SIGNALS: NodeJS.Signals[] =
  process.platform === 'win32'
    ? ['SIGINT', 'SIGBREAK']
    : ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'];
const WITNESSED = 9;
const WITNESS_WAIT_MS = 250;

/**
 * A signal for the whole process group, as from a terminal, reaches the command by itself. Node does not say whom a
 * signal was for, so an idle shell in the same group bears witness. It ends with its input, and so with memhub.
 */
function startWitness(): { sawSignal: Promise<boolean>; dismiss(): void } {
  const script = `trap 'exit ${WITNESSED}' ${SIGNALS.map((name) => name.slice(3)).join(' ')}; read line`;
  const shell = spawn('/bin/sh', ['-c', script], { env: {}, stdio: ['pipe', 'ignore', 'ignore'] });
  const sawSignal = new Promise<boolean>((resolve) => {
    shell
      .on('error', () => resolve(false))
      .on('exit', (code, signal) => resolve(code === WITNESSED || signal !== null));
  });
  return { sawSignal, dismiss: () => void shell.kill('SIGKILL') };
}

/** Returns the way to stop. Call it before the command starts, so that no signal ends memhub and leaves the command. */
export function relaySignals(send: ChildProcess['kill']): () => void {
  // A Windows console sends Ctrl-C to all of its programs.
  let witness = process.platform === 'win32' ? undefined : startWitness();
  async function relay(signal: NodeJS.Signals): Promise<void> {
    const asked = witness;
    if (!asked) return;
    if (!(await within(WITNESS_WAIT_MS, asked.sawSignal))) send(signal);
    else if (witness === asked) witness = startWitness();
  }
  for (const signal of SIGNALS) process.on(signal, relay);
  return () => {
    for (const signal of SIGNALS) process.off(signal, relay);
    witness?.dismiss();
    witness = undefined;
  };
}
