// One JSON object to a line: pino, Bunyan, zap, slog, structlog.
import type { Filter, Mark } from './filter.ts';
import { markOfLevel } from './text-logs.ts';

const LEVEL = /"(?:level|levelname|severity|lvl|log\.level)": ?"?(\w+)/;
/** pino's and Bunyan's numbers. */
const NAMES: Record<string, string> = { 10: 'trace', 20: 'debug', 50: 'error', 60: 'fatal' };

function markOf(line: string): Mark | undefined {
  if (!line.startsWith('{')) return undefined;
  const level = LEVEL.exec(line)?.[1] ?? '';
  return markOfLevel(NAMES[level] ?? level);
}

export const jsonLogs: Filter = {
  content: /^\{.*"(?:level\w*|severity|lvl|log\.level)":/,
  classify: (lines) => lines.map(markOf),
};
