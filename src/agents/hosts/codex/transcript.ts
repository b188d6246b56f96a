// Codex's hook payload has no exit code, but its transcript has one by the time the hook runs.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { valueAt } from '../../../system/config-files/format.ts';
import { parseJson } from '../../../system/json.ts';

/** A command's line holds up to about 80 KB of its output, and those of parallel commands may follow it. */
const TAIL_BYTES = 1024 * 1024;

export function readExitCode(file: unknown, callId: unknown): unknown {
  if (typeof file !== 'string' || typeof callId !== 'string') return undefined;
  const item = readTail(file)
    .split('\n')
    .filter((line) => line.includes('"item_completed"') && line.includes(callId))
    .map((line) => valueAt(parseJson(line), ['payload', 'item']))
    .findLast((one) => valueAt(one, ['id']) === callId);
  return valueAt(item, ['exit_code']);
}

function readTail(file: string): string {
  const stats = statSync(file);
  // Opening a pipe would wait for a writer.
  if (!stats.isFile()) return '';
  const tail = Buffer.allocUnsafe(Math.min(stats.size, TAIL_BYTES));
  const fd = openSync(file, 'r');
  try {
    return tail.toString('utf8', 0, readSync(fd, tail, 0, tail.length, stats.size - tail.length));
  } finally {
    closeSync(fd);
  }
}
