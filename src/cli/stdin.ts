// What is piped into a command.
import { fstatSync, readlinkSync } from 'node:fs';
import { attempt } from 'es-toolkit';
import { basename } from 'pathe';
import { MemhubError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { withPlainLineEnds } from '../protocol/text.ts';
import { decodeText } from '../system/encodings.ts';
import { readAll } from '../system/streams.ts';
import { within } from '../system/time.ts';
import { usageError } from './parse.ts';

/** A shell's pipe was made to carry text, perhaps from a slow command. Any other open stdin is nearly always idle. */
const WAIT_MS = { pipe: 2000, other: 250 };

export async function readStdin(maxBytes: number): Promise<string> {
  return decodeText(await readAll(process.stdin, maxBytes, 'Standard input'), 'Standard input');
}

/** The argument, or else what is piped in. */
export async function textOrStdin(text: string | undefined, example: string): Promise<string> {
  if (text !== undefined && text !== '-') return refusePipedText().then(() => text);
  const piped = process.stdin.isTTY && text === undefined ? '' : await readMemory(process.stdin);
  if (piped === '')
    throw usageError('There is no text to save.', `Give it as an argument or on standard input: ${example}`);
  return piped;
}

/** For a command that also works without a text, and so cannot wait for one. */
export async function pipedTextIfAny({ isOnlyInput }: { isOnlyInput: boolean }): Promise<string | undefined> {
  const chunks = (isOnlyInput || !isReadByCallingShell()) && (await startOfPipedText());
  if (!chunks) return undefined;
  return (await readMemory(chunks)) || undefined;
}

/** For a command that got its text as an argument, and would otherwise drop what is piped in. */
export async function refusePipedText(): Promise<void> {
  if (isReadByCallingShell() || !(await startOfPipedText())) return;
  process.stdin.destroy();
  throw usageError(
    'There is text both in an argument and on standard input. Nothing was done.',
    'Give one of them; a title goes after -t. If standard input is not meant for memhub, add </dev/null.',
  );
}

export function tidyText(text: string): string {
  return withPlainLineEnds(text).replace(/^\n+/, '').trimEnd();
}

async function readMemory(chunks: AsyncIterable<Buffer>): Promise<string> {
  // UTF-16 takes twice the bytes; the exact limit is checked on the text.
  const bytes = await readAll(chunks, 2 * LIMITS.documentBytes + 2, 'Standard input').catch(explainLimit);
  return tidyText(decodeText(bytes, 'Standard input'));
}

/** All of standard input, if some text arrives there soon. */
async function startOfPipedText(): Promise<AsyncIterable<Buffer> | undefined> {
  const { stdin } = process;
  if (stdin.isTTY) return undefined;
  // Some of Windows' handles cannot be examined.
  const [, isPipe] = attempt(() => fstatSync(stdin.fd).isFIFO());
  const start: Buffer[] = [];
  async function hasText(): Promise<boolean> {
    for await (const chunk of stdin.iterator({ destroyOnReturn: false })) {
      start.push(chunk);
      if (String(chunk).trim() !== '') return true;
    }
    return false;
  }
  async function* all(): AsyncGenerator<Buffer> {
    yield* start;
    yield* stdin;
  }
  if (
    await within(
      isPipe ? WAIT_MS.pipe : WAIT_MS.other,
      hasText().catch(() => false),
    )
  )
    return all();
  stdin.destroy();
  return undefined;
}

/** As in `while read` or `sh <script`, where reading would eat the shell's own lines. Only Linux can tell. */
function isReadByCallingShell(): boolean {
  try {
    const parent = `/proc/${process.ppid}`;
    const isShell = /^((ba|da|z|k|fi)?sh|busybox)$/.test(basename(readlinkSync(`${parent}/exe`)));
    return isShell && readlinkSync(`${parent}/fd/0`) === readlinkSync(`/proc/self/fd/${process.stdin.fd}`);
  } catch {
    return false;
  }
}

function explainLimit(error: unknown): never {
  const isTooLarge = error instanceof MemhubError && error.code === 'too_large';
  throw isTooLarge
    ? new MemhubError('too_large', 'The text is over the limit of 5 MB for one memory.', 'Split it.')
    : error;
}
