// Lets the user change a text in their own editor.
import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeError, MemhubError } from '../protocol/errors.ts';
import { decodeText } from '../system/encodings.ts';
import { readBytes, writePrivate } from '../system/files.ts';
import { quoteForSh } from '../system/shell-quote.ts';
import { tidyText } from './stdin.ts';
import { hasTerminal } from './terminal.ts';

const IS_WINDOWS = process.platform === 'win32';
/** The first that is installed. `editor` is Debian's name for the system's choice. */
const DEFAULT_EDITOR = IS_WINDOWS ? 'notepad' : '"$(command -v editor || command -v nano || echo vi)"';
const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'] as const;

interface Editing<Result> {
  editor: string;
  text: string;
  /** Gets the text as the editor left it, which may be empty. */
  save(edited: string): Promise<Result>;
  /** What to do after a failed save, with the file that then keeps the user's text. */
  retryHint(file: string): string;
}

/** A shell command, as for git. */
export function findEditor(): string | undefined {
  const chosen = process.env.VISUAL?.trim() || process.env.EDITOR?.trim();
  if (!chosen) return hasTerminal() ? DEFAULT_EDITOR : undefined;
  return existsSync(chosen) ? quoted(chosen) : chosen;
}

export async function editAndSave<Result>({ editor, text, save, retryHint }: Editing<Result>): Promise<Result> {
  // A folder, so that the editor's swap and backup files are private too, and go with it.
  const folder = mkdtempSync(join(tmpdir(), 'memhub-edit-'));
  const file = join(folder, 'memory.md');
  let isKept = false;
  try {
    writePrivate(file, `${text}\n`);
    await runEditor(editor, file);
    try {
      return await save(tidyText(decodeText(readBytes(file) ?? Buffer.alloc(0), 'The edited text')));
    } catch (error) {
      isKept = true;
      const { code, message } = describeError(error);
      throw new MemhubError(
        code,
        message,
        `Nothing was saved, and your text is kept in ${file}. ${retryHint(quoted(file))}`,
      );
    }
  } finally {
    if (!isKept) rmSync(folder, { recursive: true, force: true });
  }
}

async function runEditor(editor: string, file: string): Promise<void> {
  // The editor must not write into the command's own output.
  const stdio = [0, process.stdout.isTTY ? 1 : 2, 2];
  const child = spawn(`${editor} ${quoted(file)}`, [], { shell: true, stdio, env: process.env });
  // The terminal sends its keys' signals to the editor too, which may go on. Either way the file is removed afterwards.
  const onSignal = (signal: NodeJS.Signals): void => void (/TERM|HUP/.test(signal) && child.kill(signal));
  for (const signal of SIGNALS) process.on(signal, onSignal);
  const ending = await new Promise<number | string>((resolve) =>
    child.on('error', ({ message }) => resolve(message)).on('exit', (code, signal) => resolve(code ?? signal!)),
  );
  for (const signal of SIGNALS) process.off(signal, onSignal);
  if (ending === 0) return;
  throw new MemhubError(
    'cancelled',
    `The editor failed (${typeof ending === 'number' ? `exit code ${ending}` : ending}). Nothing was changed.`,
    'VISUAL, or else EDITOR, names the editor. Or give the new text with --text.',
  );
}

function quoted(path: string): string {
  return IS_WINDOWS ? `"${path}"` : quoteForSh(path);
}
