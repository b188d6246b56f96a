import { fileLog, jsonLog, type Log } from '../system/log.ts';
import type { Served } from './http/traffic.ts';

/** Asked every few seconds, so only their failures are worth a line. */
const PROBES = ['/api/health', '/api/ready', '/metrics'];

export interface HubLogs {
  event: Log;
  problem: Log;
  request(served: Served): void;
}

/** A hub that owns a folder writes its file there. One in the foreground also writes JSON lines to stderr. */
export function hubLogs({ file, isForeground }: { file?: string; isForeground: boolean }): HubLogs {
  const toFile = file ? fileLog(file) : undefined;
  const toStderr = isForeground ? jsonLog(process.stderr) : undefined;
  return {
    event: (message) => (toFile?.(message), toStderr?.(message)),
    problem: (message) => (toFile?.(message), toStderr?.(message, { level: 'error' })),
    request({ seconds, ...served }) {
      if (served.status === 200 && PROBES.includes(served.route)) return;
      const level = served.status >= 500 ? 'error' : 'info';
      toStderr?.('request', { level, ...served, duration_ms: Math.round(seconds * 10_000) / 10 });
    },
  };
}
