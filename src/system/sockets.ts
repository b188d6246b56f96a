import { mkdtempSync, rmdirSync, symlinkSync, unlinkSync } from 'node:fs';
import { basename, dirname, join } from 'pathe';

const MAX_SOCKET_PATH_BYTES = 100;

/** Unix socket paths end near 104 bytes, so a socket in a deep folder is reached through a short-lived link. */
export async function withShortPath<Value>(socket: string, use: (path: string) => Promise<Value>): Promise<Value> {
  if (process.platform === 'win32' || Buffer.byteLength(socket) <= MAX_SOCKET_PATH_BYTES) return use(socket);
  const holder = mkdtempSync('/tmp/memhub-');
  const link = join(holder, 'to');
  symlinkSync(dirname(socket), link);
  try {
    return await use(join(link, basename(socket)));
  } finally {
    unlinkSync(link);
    rmdirSync(holder);
  }
}
