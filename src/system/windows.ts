import { execFileSync } from 'node:child_process';
import { win32 } from 'node:path';

/** Runs a System32 program by its full path, since Windows would search the current folder first. Throws on failure. */
export function runSystemProgram(program: string, ...args: string[]): void {
  const file = win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', `${program}.exe`);
  execFileSync(file, args, { stdio: 'ignore', windowsHide: true, timeout: 30_000 });
}
