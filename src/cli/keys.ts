// A question that one key answers.
import { showProgress } from './terminal.ts';

/** Sooner than this, a key was typed ahead, pressed twice or held down: it is no answer to what is shown now. */
const UNSEEN_MS = 300;
/** With Ctrl+C, Ctrl+D and Esc. */
const LEAVING = new Set(['q', '\u0003', '\u0004', '\u001B']);

/** Undefined if the user leaves, which `q` does at any time. */
export async function readKey(question: string, keys: string[]): Promise<string | undefined> {
  const { stdin } = process;
  let quietSince = performance.now();
  stdin.setRawMode(true);
  showProgress(`${question} `);
  const key = await new Promise<string | undefined>((resolve) => {
    function end(answer?: string): void {
      stdin.off('data', onData).off('end', end).setRawMode(false).pause();
      resolve(answer);
    }
    // An arrow key or a paste comes as several characters, and matches nothing.
    function onData(data: Buffer): void {
      const typed = data.toString();
      if (LEAVING.has(typed)) end();
      else if (performance.now() - quietSince < UNSEEN_MS) quietSince = performance.now();
      else if (keys.includes(typed)) end(typed);
    }
    stdin.on('data', onData).on('end', end).resume();
  });
  showProgress();
  return key;
}
