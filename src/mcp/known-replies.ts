// Replies that depend only on the program and on what the host says of itself. They are kept, so that a session which
// never calls a tool never loads the server.
import { rmSync, statSync } from 'node:fs';
import { join } from 'pathe';
import { homePath } from '../client/paths.ts';
import { activeProgram } from '../client/program.ts';
import { listFolder, readState, writeState } from '../system/files.ts';
import { fingerprint } from '../system/hash.ts';
import { DAY_MS } from '../system/time.ts';

const CONSTANT = /^(initialize|server\/discover|ping|(tools|prompts|resources|resources\/templates)\/list)$/;
const KEPT_MS = 30 * DAY_MS;

export interface Message {
  jsonrpc?: string;
  id?: string | number;
  method?: string;
  params?: { _meta?: object; requestId?: string | number };
  result?: unknown;
  error?: unknown;
}

export type Reply = Pick<Message, 'result' | 'error'>;

const folder = (): string => join(homePath('state'), 'mcp-replies');

/** Undefined unless the reply to this request is always the same. */
export function replyFileOf({ method = '', params }: Message, initialize?: Message): string | undefined {
  if (!CONSTANT.test(method)) return undefined;
  // The rest are such things as progress tokens, which change with each request.
  const meta = Object.entries(params?._meta ?? {}).filter(([key]) => key.startsWith('io.modelcontextprotocol/'));
  const { file } = activeProgram();
  const { size, mtimeMs } = statSync(file, { throwIfNoEntry: false }) ?? {};
  const question = [file, size, mtimeMs, initialize?.params, method, { ...params, _meta: meta }];
  return join(folder(), `${fingerprint(JSON.stringify(question))}.json`);
}

export function knownReply(file: string): Reply | undefined {
  const reply = readState<Reply>(file);
  return reply?.result || reply?.error ? reply : undefined;
}

export function keepReply(file: string, { result, error }: Reply): void {
  try {
    writeState(file, { result, error });
    for (const old of listFolder(folder()).map((name) => join(folder(), name)))
      if (Date.now() - statSync(old).mtimeMs > KEPT_MS) rmSync(old);
  } catch {
    // In a sandbox or on a full disk, the server is asked each time.
  }
}
