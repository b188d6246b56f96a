// A line's own level counts for more than the words in it.
import { type Filter, type Mark, LOGGED_ERROR, ROUTINE } from './filter.ts';

const LEVEL = /^.{0,80}?(?:\b|_)(?:(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|SEVERE|FATAL|CRITICAL|PANIC)\b|level=(\w+))/;

/** INFO and WARN get no mark, since tools also report failures at those levels. */
export function markOfLevel(level: string): Mark | undefined {
  if (/^(?:err|severe|fatal|crit|panic|alert|emerg)/i.test(level)) return LOGGED_ERROR;
  return /^(?:trace|debug)/i.test(level) ? ROUTINE : undefined;
}

export const textLogs: Filter = {
  content: /^\W?\d{2,4}[-/:]\d\d.{0,60}\b(?:DEBUG|INFO|WARN|ERROR)\b|\blevel=\w/,
  classify: (lines) =>
    lines.map((line) => {
      const [, word, field] = LEVEL.exec(line) ?? [];
      return markOfLevel(word ?? field ?? '');
    }),
};
