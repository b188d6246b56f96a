import { MemhubError } from '../../protocol/errors.ts';

/** A place where a text cannot be understood. `inFile` adds the file's name. */
export class SyntaxFault extends Error {
  readonly line: number;

  constructor(text: string, offset: number, problem: string) {
    super(problem);
    this.line = text.slice(0, offset).split('\n').length;
  }
}

export function inFile<Value>(file: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    // The parsers are recursive, so deep nesting overflows the stack.
    if (error instanceof RangeError)
      throw new MemhubError('invalid_file', `${file} is nested too deeply.`, 'The file was left as it is.');
    if (!(error instanceof SyntaxFault)) throw error;
    const hint = 'The file was left as it is. Correct that line and try again.';
    throw new MemhubError('invalid_file', `${file}, line ${error.line}: ${error.message}`, hint);
  }
}

export function splice(text: string, start: number, end: number, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

export function lineEndingOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

/** Adds lines after a blank line. A text without a final line break stays so, which lets `cutParagraph` undo this. */
export function appendParagraph(text: string, lines: string[], eol: string = lineEndingOf(text)): string {
  if (text === '') return lines.join(eol) + eol;
  return text.endsWith('\n') ? text + eol + lines.join(eol) + eol : text + eol + eol + lines.join(eol);
}

/** Removes the whole lines that the range touches. */
export function cutLines(text: string, start: number, end: number): string {
  const before = text.slice(0, start === 0 ? 0 : text.lastIndexOf('\n', start - 1) + 1);
  const lineEnd = text.indexOf('\n', end);
  return lineEnd < 0 ? before.replace(/\r?\n$/, '') : before + text.slice(lineEnd + 1);
}

/** As `cutLines`, with one blank line above them. */
export function cutParagraph(text: string, start: number, end: number): string {
  const blankLine = /\n(\r?\n)$/.exec(text.slice(Math.max(0, start - 3), start))?.[1] ?? '';
  return cutLines(text, start - blankLine.length, end);
}
